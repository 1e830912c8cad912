"""What the triage pages accept."""

from django import forms
from django.db.models import QuerySet

from crashboard.accounts.models import User
from crashboard.dashboard.forms.common import MAX_ID
from ingest.facts import MAX_LENGTH
from ingest.models import Issue
from ingest.uploads import metadata

MAX_COMMENT = 10_000


def assignees() -> QuerySet[User]:
    return User.objects.filter(is_active=True).only("username")


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int]:
        one = forms.IntegerField(min_value=1, max_value=MAX_ID)
        return [one.clean(each) for each in value or ()]


class TriageForm(forms.Form):
    """One action on some issues. Which it is follows from the button that was pressed."""

    issue = IdsField(required=False)
    status = forms.ChoiceField(choices=Issue.Status.choices, required=False)
    resolved_in = forms.CharField(label="App version", max_length=MAX_LENGTH, required=False)
    assignee = forms.ModelChoiceField(assignees(), to_field_name="username", required=False)
    comment = forms.CharField(max_length=MAX_COMMENT, required=False)

    def clean_resolved_in(self) -> str:
        return metadata.clean_text("It", self.cleaned_data["resolved_in"])
