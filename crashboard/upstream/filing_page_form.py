"""The form with which people record a filing. It asks where the API's plain one would guess."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms

from crashboard.upstream import fixed_versions, references, stale_edits
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.models import Filing
from crashboard.upstream.stale_edits import LIBRARY
from ingest.facts import OS_NAMES


class FilingPageForm(FilingForm):
    """The page sends `snapshot` back as `seen`, by which an edit of older values is refused."""

    def __init__(
        self, data: Mapping[str, Any] | None, *, instance: Filing, libraries: Iterable[str]
    ) -> None:
        stored = _stored_values(instance)
        self.snapshot = json.dumps(stored)
        self.differences: list[stale_edits.Difference] = []
        if data is not None and instance.pk:
            data = self._compare(data, stored)
            # Line breaks that only the browser rewrote are no edit.
            if stale_edits.values_in(data)["workaround"] == stored["workaround"]:
                data = {**data, "workaround": instance.workaround}
        super().__init__(data, instance=instance, initial={"fixed_in_os": stored["fixed_in_os"]})
        del self.fields["fixed_in_library"]
        self.fields["fixed_in_os"] = forms.ChoiceField(
            label="Fixed in OS or library",
            choices=_choices([*libraries, instance.fixed_in_library]),
            required=False,
        )

    def _compare(self, data: Mapping[str, Any], stored: stale_edits.Values) -> Mapping[str, Any]:
        seen = stale_edits.parse(data.get("seen", ""))
        if seen is None or seen == stored:
            return data
        typed = stale_edits.values_in(data)
        values = stale_edits.rebased(typed, seen, stored)
        # An edit that asks for nothing but what is stored, as when sent twice, loses nothing.
        if values != stored:
            self.differences = stale_edits.differences(typed, seen, stored)
        return values

    def clean(self) -> dict[str, Any]:
        super().clean()
        if self.differences:
            self.add_error(None, "Not saved: this report was changed after you opened the form.")
        if "fixed_in_os" in self.cleaned_data:
            self._clean_whose_version()
        return self.cleaned_data

    def _clean_whose_version(self) -> None:
        choice = self.cleaned_data["fixed_in_os"]
        version = self.cleaned_data.get("fixed_in_version")
        self.instance.fixed_in_library = ""
        if choice.startswith(LIBRARY):
            self.instance.fixed_in_library = choice.removeprefix(LIBRARY)
            self.cleaned_data["fixed_in_os"] = ""
        elif version and {"fixed_in_os", "fixed_in_version"}.intersection(self.changed_data):
            self._check_os_version(choice, version)

    def _check_os_version(self, os_name: str, version: str) -> None:
        if not fixed_versions.is_os_version(version):
            return
        is_possible = fixed_versions.could_be_of(os_name, version)
        reference = self.cleaned_data.get("reference", "")
        if os_name and not is_possible:
            raise forms.ValidationError(
                {"fixed_in_os": f"{os_name} has no version {version}. Is it a library's?"}
            )
        if not os_name and is_possible and not references.is_with_an_os_vendor(reference):
            raise forms.ValidationError(
                {"fixed_in_os": f"Choose the OS or the library whose version {version} is."}
            )


def _stored_values(filing: Filing) -> stale_edits.Values:
    values = {name: getattr(filing, name) for name in stale_edits.FIELDS}
    if filing.fixed_in_library:
        values["fixed_in_os"] = LIBRARY + filing.fixed_in_library
    return stale_edits.values_in(values)


def _choices(libraries: list[str]) -> list[Any]:
    unnamed = fixed_versions.UNNAMED_LIBRARY
    named = [
        (LIBRARY + name, name) for name in dict.fromkeys(libraries) if name not in ("", unnamed)
    ]
    other = (LIBRARY + unnamed, "Another library" if named else "A library")
    systems = [(name, name) for name in dict.fromkeys(OS_NAMES.values())]
    return [("", "Not stated"), ("Library", [*named, other]), ("OS", systems)]
