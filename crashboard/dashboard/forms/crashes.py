"""Correcting one crash."""

from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict

from crashboard.dashboard.forms import facts
from crashboard.dashboard.templatetags.ui import exact
from ingest.facts import Facts, Metadata
from ingest.formats.fields.os_spellings import WrittenOs, read_version, usual_name
from ingest.models import Crash, Project
from ingest.uploads import metadata


class CorrectionForm(forms.Form):
    """Checks and keeps only the fields that were changed, so the rest still follow the report."""

    os_name = facts.FactField(label="OS")
    os_version = facts.FactField(
        label="OS version", help_text="Such as 16, API 34, 26.4 or 26.5 beta 2."
    )
    os_build = facts.FactField(label="OS build")
    app_version = facts.FactField()
    device = facts.FactField()
    occurred_at = forms.CharField(
        label="Time", required=False, help_text="In UTC, unless it names a zone."
    )
    tags = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="One key:value a line."
    )

    def __init__(
        self, data: QueryDict | None = None, *, initial: dict[str, str], project: Project
    ) -> None:
        self.project = project
        # "Use this version" sends some of the fields, and an error shows them all.
        super().__init__(None if data is None else initial | data.dict(), initial=initial)

    @classmethod
    def initial_for(cls, crash: Crash) -> dict[str, str]:
        known = crash.facts
        return {name: getattr(known, name) for name in metadata.TEXT_FIELDS} | {
            "os_version": known.version_label,
            "occurred_at": exact(crash.occurred_at),
            "tags": "\r\n".join(known.tags),
        }

    def clean(self) -> dict[str, Any]:
        entered, changed = self.cleaned_data, {}
        for name in self.fields:
            if name not in self.changed_data:
                # What the report states need not pass the checks.
                self.errors.pop(name, None)
            elif name in entered:
                try:
                    changed[name] = self._cleaned(name, entered[name])
                except ValidationError as error:
                    self.add_error(name, error)
        if "os_version" in changed and self._drops_beta_mark(changed["os_version"]):
            # Restating the build is what takes a beta mark off a version that stays the same.
            changed.setdefault("os_build", self.initial["os_build"])
        return changed

    def _cleaned(self, name: str, value: str) -> Any:
        if name == "tags":
            return metadata.clean_tags(value.splitlines())
        if name == "occurred_at":
            return facts.clean_time(value)
        if name == "os_name":
            seen = self.project.facets.filter(key="os").values_list("value", flat=True)
            return facts.clean_os_name(value, seen)
        if name == "os_version":
            return self._cleaned_os_version(value)
        return value

    def _cleaned_os_version(self, text: str) -> str:
        os_name = usual_name(self.data["os_name"].strip())
        version = facts.clean_os_version(text, os_name)
        # A version that names its OS overrides the OS field, unless that was changed as well.
        named = (read_version(version) or WrittenOs()).name
        if named and os_name and named != os_name and "os_name" in self.changed_data:
            raise ValidationError(facts.of_other_os(text, named, os_name))
        return version

    def _drops_beta_mark(self, version: str) -> bool:
        bare_os = Facts(os_name=self.initial["os_name"])
        before = bare_os.corrected({"os_version": self.initial["os_version"]})
        after = bare_os.corrected({"os_version": version})
        return before.beta and not after.beta and before.os_version == after.os_version

    @property
    def corrections(self) -> Metadata:
        return cast(Metadata, self.cleaned_data)
