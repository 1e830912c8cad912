"""What the triage pages accept."""

from typing import Any

from django import forms
from django.db.models import QuerySet

from crashboard.accounts.models import User
from crashboard.dashboard.forms.common import MAX_ID
from ingest import versions
from ingest.facts import MAX_LENGTH
from ingest.models import Issue, Project
from ingest.uploads import metadata

MAX_COMMENT = 10_000


def assignees() -> QuerySet[User]:
    return User.objects.filter(is_active=True).only("username")


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int]:
        one = forms.IntegerField(min_value=1, max_value=MAX_ID)
        return [one.clean(each) for each in value or ()]


class ShownAtForm(forms.Form):
    #: When the page that sends the form was made.
    shown_at = forms.DateTimeField(required=False)


class SplitForm(forms.Form):
    variant = IdsField(required=False)


class TriageForm(ShownAtForm):
    """One action on some issues. Which it is follows from the button that was pressed."""

    issue = IdsField(required=False)
    status = forms.ChoiceField(choices=Issue.Status.choices, required=False)
    resolved_in = forms.CharField(label="App version", max_length=MAX_LENGTH, required=False)
    assignee = forms.ModelChoiceField(assignees(), to_field_name="username", required=False)
    comment = forms.CharField(max_length=MAX_COMMENT, required=False)

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project = project

    def clean_resolved_in(self) -> str:
        """Take a version number, or any app version that a crash of the project has reported."""
        text = metadata.clean_text("It", self.cleaned_data["resolved_in"])
        reported = self.project.facets.filter(key="app_version").values_list("value", flat=True)
        if not text or reported.filter(value=versions.normalise(text)).exists():
            return versions.normalise(text)
        if versions.is_undotted(text) and not any(map(versions.is_undotted, reported)):
            raise forms.ValidationError(
                f"No crash in this project has an app version written like “{text}”, so a "
                "regression could not be recognised. Enter a version such as 2.4.0."
            )
        if versions.is_plain(text):
            return versions.normalise(text)
        raise forms.ValidationError(
            f"“{text}” is not one version number, and no crash in this project has it as its app "
            "version, so a regression could not be recognised. Enter a version such as 2.4.0."
        )
