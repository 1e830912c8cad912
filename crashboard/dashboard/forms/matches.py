from django import forms

from crashboard.dashboard.forms.triage import IdsField

#: Each takes a transaction of its own, so no more than a page of them.
MAX_SELECTED = 25


class MatchActionForm(forms.Form):
    """One action on some joins or suggestions."""

    match = IdsField(required=False)
    action = forms.ChoiceField(choices=[(name, name) for name in ("accept", "dismiss", "undo")])

    def clean(self) -> None:
        if not 0 < len(self.cleaned_data.get("match", ())) <= MAX_SELECTED:
            raise forms.ValidationError(f"Select between 1 and {MAX_SELECTED} first.")
