"""The optional fields of the paste page."""

from typing import Any

from django import forms

from ingest.facts import MAX_LENGTH, Metadata
from ingest.uploads.metadata import clean_metadata


def _optional(label: str, example: str) -> forms.CharField:
    widget = forms.TextInput({"placeholder": f"e.g. {example}", "autocomplete": "off"})
    return forms.CharField(label=label, required=False, max_length=MAX_LENGTH, widget=widget)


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

    metadata: Metadata

    def clean(self) -> dict[str, Any]:
        tags = self.cleaned_data.get("tags", "").split(",")
        self.metadata = clean_metadata(self.cleaned_data, tags)
        return self.cleaned_data
