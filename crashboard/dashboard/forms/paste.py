"""The optional fields of the paste page."""

from typing import Any, cast

from django import forms

from crashboard.dashboard.forms import facts
from ingest.facts import MAX_LENGTH, Metadata
from ingest.uploads.metadata import clean_metadata, clean_text
from ingest.uploads.read import UploadedCrash
from ingest.uploads.sender_facts import (
    UploadMetadata,
    is_confirmed,
    stated_facts,
    suggestion_for,
    systems_that_fit,
)
from symbols.base.text import printable


def _optional(label: str, example: str) -> forms.CharField:
    widget = forms.TextInput({"placeholder": f"e.g. {example}", "autocomplete": "off"})
    return facts.FactField(label=label, max_length=MAX_LENGTH, widget=widget)


class DetailsForm(forms.Form):
    """What the sender knows and a report may leave out."""

    os_version = _optional("OS version", "iOS 26.4 beta")
    app_version = _optional("App version", "2.4.0")
    device = _optional("Device", "iPhone16,2")
    tags = forms.CharField(
        required=False,
        widget=forms.TextInput(
            {"placeholder": "e.g. model:whisper, unit:npu", "autocomplete": "off"}
        ),
    )

    #: The accepted suggestions. Each is a source's id, a file within it, and a version.
    confirmed_os = forms.JSONField(required=False, widget=forms.HiddenInput)

    metadata: Metadata

    def clean_os_version(self) -> str:
        return facts.clean_os_version(self.cleaned_data["os_version"])

    def clean_confirmed_os(self) -> list[list[str]]:
        confirmed = self.cleaned_data["confirmed_os"] or []
        if not (isinstance(confirmed, list) and all(map(_is_confirmation, confirmed))):
            raise forms.ValidationError("The chosen OS versions are garbled. Reload the page.")
        return [
            [source_id, printable(file_name), clean_text("An OS version", version)]
            for source_id, file_name, version in confirmed
        ]

    def clean(self) -> dict[str, Any]:
        tags = self.cleaned_data.get("tags", "").split(",")
        self.metadata = clean_metadata(self.cleaned_data, tags)
        return self.cleaned_data

    def metadata_of(self, source_id: str) -> UploadMetadata:
        """Return the fields for one text or file, which are none while the form has errors."""
        if not self.is_valid():
            return {}
        metadata = cast(UploadMetadata, self.metadata.copy())
        own = [pair for owner, *pair in self.cleaned_data["confirmed_os"] if owner == source_id]
        if own:
            metadata["confirmed_os"] = sorted(own)
        return metadata

    @property
    def has_version_without_os(self) -> bool:
        if not self.is_valid():
            return False
        stated = stated_facts(self.metadata)
        return bool(stated.os_version and not stated.os_name)

    def check_os_version(self, crashes: list[UploadedCrash]) -> None:
        """Refuse a version such as "15" if these crashes leave open which OS it belongs to."""
        if not self.has_version_without_os:
            return
        version = self.metadata["os_version"]
        affected = [(each.crash, each.facts) for each in crashes if not _has_confirmed_os(each)]
        names = systems_that_fit(version, affected)
        if len(names) > 1:
            self.add_error(
                "os_version",
                f"These crashes are from {' and '.join(names)}. "
                f"Say which OS you mean, as in “{names[0]} {version}”.",
            )


def _is_confirmation(value: object) -> bool:
    return isinstance(value, list) and [type(part) for part in value] == [str, str, str]


def _has_confirmed_os(each: UploadedCrash) -> bool:
    suggestion = suggestion_for(each.crash, each.file_name)
    return bool(suggestion and is_confirmed(suggestion, each.upload.metadata))
