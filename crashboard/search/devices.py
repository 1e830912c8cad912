"""Finding devices by the names that pages show, as well as by what is stored."""

import re
from functools import cached_property

from django.db.models import QuerySet

from crashboard.devices.labels import device_label
from crashboard.devices.names import device_names, is_in_android_names
from crashboard.devices.offline import offline_name
from ingest.models import IssueFacet, ProjectFacet

# The end of "iPhone SE (3rd generation)"
_QUALIFIER = re.compile(r" \([^()]*\)$")
#: With more, a word is sought in the list first. Most are a function's, and name no device.
MANY_DEVICES = 200


class Devices:
    """The devices of a project or of an issue. Each method returns stored values."""

    def __init__(
        self, project_id: int, facets: QuerySet[ProjectFacet] | QuerySet[IssueFacet]
    ) -> None:
        self._project_id = project_id
        self._facets = facets.filter(key="device")

    def meant_by(self, value: str) -> list[str]:
        """Take one word for a part of a name, and more for all: "Pixel 9" is no Pixel 9 Pro."""
        if not value.endswith("*") and " " not in value:
            words = _whole_words(value)
            names = self._names_that_may_hold(value).items()
            return [each for each, name in names if words.search(each) or words.search(name)]
        sought = value.lower()
        return [each for each, name in self._names.items() if _is_called(sought, each, name)]

    def in_free_text(self, text: str) -> list[str]:
        """Take words of an identifier, but only all of a name: "max" is likelier `std::max`."""
        words = _whole_words(text)
        found = [each for each in self._stored if words.search(each)]
        if " " in text:
            names = self._names_that_may_hold(text).items()
            found += [each for each, name in names if text.lower() in _spellings(each, name)]
        return found

    def _names_that_may_hold(self, text: str) -> dict[str, str]:
        first_word = text.partition(" ")[0]
        if len(self._stored) <= MANY_DEVICES or is_in_android_names(first_word, self._project_id):
            return self._names
        return {each: offline_name(each) for each in self._stored}

    @cached_property
    def _stored(self) -> list[str]:
        return list(self._facets.values_list("value", flat=True))

    @cached_property
    def _names(self) -> dict[str, str]:
        return device_names(self._stored, self._project_id)


def _whole_words(value: str) -> re.Pattern[str]:
    """In "iPhone10,2", "iPhone" and "iPhone10" count as words too."""
    end = "[^a-z]" if value.isalpha() else "[^a-z0-9]"
    return re.compile(f"(^| ){re.escape(value)}({end}|$)", re.IGNORECASE)


def _is_called(sought: str, stored: str, name: str) -> bool:
    """Of a name, people leave out the maker and what is in brackets."""
    if sought.endswith("*"):
        start = sought.removesuffix("*")
        return any(each.startswith(start) for each in _spellings(stored, name))
    return sought in _spellings(stored, name)


def _spellings(stored: str, name: str) -> set[str]:
    spellings = {stored, device_label(stored, name)}
    if name != stored:
        for whole in (name, _QUALIFIER.sub("", name)):
            spellings |= {whole, whole.partition(" ")[2]}
    return {each.lower() for each in spellings}
