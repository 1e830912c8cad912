from typing import Any

from django import forms


class KeepsOthersEdits(forms.BaseForm):
    """A form of text fields that does not write a stale page over what was saved meanwhile.

    The page sends back what it showed. A field that was left alone gets the stored value. One that
    both changed is refused once, and can then be saved again.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._conflicts: list[str] = []
        data = dict(self.data.items())
        for name, field in self.fields.items():
            field.show_hidden_initial = True
            stored, shown_name = _text(self.initial[name]), self.add_initial_prefix(name)
            shown, typed = _text(data.get(shown_name, stored)), _text(data.get(name, ""))
            if typed == shown != stored:
                data[name] = stored
            elif stored not in (shown, typed):
                self._conflicts.append(name)
            data[shown_name] = stored
        self.data = data

    def clean(self) -> dict[str, Any] | None:
        for name in self._conflicts:
            message = f"Somebody has since changed this to “{self.initial[name]}”."
            self.add_error(name, f"{message} Save again to replace that with what you entered.")
        return super().clean()


def _text(value: str) -> str:
    """A browser sends line ends as CRLF."""
    return value.replace("\r\n", "\n").strip()
