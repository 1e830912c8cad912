"""Keeping a page that was opened earlier from writing over what somebody has saved since."""

from typing import Any

from django import forms


class StaleEditsMixin(forms.BaseForm):
    """A three-way merge for a form of texts and checkboxes.

    The page sends back what it showed. A field that was left alone gets the stored value. One that
    both changed is refused once, and can then be saved again.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._conflicts: list[str] = []
        data = dict(self.data.items())
        for name, field in self.fields.items():
            field.show_hidden_initial = True
            self._merge(name, data)
        self.data = data

    def clean(self) -> dict[str, Any] | None:
        for name in self._conflicts:
            message = f"Somebody has since changed this to “{self.initial[name]}”."
            self.add_error(name, f"{message} Save again to replace that with what you entered.")
        return super().clean()

    def _merge(self, name: str, data: dict[str, Any]) -> None:
        shown_name = self.add_initial_prefix(name)
        stored = _text(self.initial[name])
        if isinstance(self.fields[name], forms.BooleanField):
            # An unticked box is not sent, so only its initial value shows that it was there.
            was_on_page = name in data or shown_name in data
            data[name] = str(name in data) if was_on_page else stored
        shown = _text(data.get(shown_name, stored))
        typed = _text(data.get(name, ""))
        if typed == shown and shown != stored:
            data[name] = stored
        elif stored not in (shown, typed):
            self._conflicts.append(name)
        data[shown_name] = stored


def _text(value: object) -> str:
    """A browser sends line ends as CRLF."""
    return str(value).replace("\r\n", "\n").strip()
