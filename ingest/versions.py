"""Reading and ordering OS and app versions."""

import re
from typing import NamedTuple

from symbols.base.version_names import build_number_of as build_number_of
from symbols.base.version_names import normalise as normalise
from symbols.base.version_names import release_of as release_of

#: As in "2.1.0.0".
MAX_PADDED_NUMBERS = 4
# "3f2a9c1"
_COMMIT_HASH = re.compile(r"(?=\d*[a-f])[\da-f]{7,64}(?:-dirty)?", re.IGNORECASE | re.ASCII)
# "26.4.1", "2.0.0-rc.1", "1.4 (212)"
_VERSION = re.compile(r"(?P<release>\d{1,18}(?:\.\d{1,18})*)(?P<rest>.*)", re.DOTALL | re.ASCII)
# "-rc.1", " beta 2", "b3"
_PREVIEW = re.compile(
    r"[-._ ]?(?P<stage>alpha|beta|rc|pre|dev|snapshot|[ab](?=\d))", re.IGNORECASE | re.ASCII
)
_STAGES = {"dev": 0, "snapshot": 0, "alpha": 1, "a": 1, "beta": 2, "b": 2, "pre": 3, "rc": 3}
# "212" in " (212)"
_NUMBER = re.compile(r"\d{1,18}", re.ASCII)
# "2.4", "2.4 beta 2", "2.4.0-rc.1+77", "2.4.0-staging", "2.4 (212)", "2.4 build 212"
_PLAIN = re.compile(
    rf"\d{{1,18}}(?:\.\d{{1,18}})*(?:{_PREVIEW.pattern}(?:[. ]?\d+)?)?"
    r"(?:(?:[+_]|-(?!\d+\.\d))\w[\w.+-]*)?(?: ?\(\w[\w.]*\)| build \d+)?",
    re.IGNORECASE | re.ASCII,
)
# "2_4" and "2026-12-30", whose release is the first number alone
_UNDOTTED = re.compile(r"\d+[-_]\d", re.ASCII)


class VersionKey(NamedTuple):
    """Sorts 9 < 10 < 26.4 beta < 26.4 < 26.10, with words such as "Baklava" after all numbers."""

    #: A commit hash is a word too, even if it starts with a digit.
    is_word: bool = False
    #: (2, 4) for "2.4.0".
    release: tuple[int, ...] = ()
    #: False for a beta, a release candidate or another preview.
    is_final: bool = True
    #: Puts a preview's alphas before its betas, and those before its release candidates.
    stage: int = 0
    #: The numbers after the release, such as that of a beta or a build.
    suffix_numbers: tuple[int, ...] = ()
    word: str = ""


def version_key(version: str) -> VersionKey:
    match = _VERSION.match(normalise(version))
    if not match or _COMMIT_HASH.fullmatch(version):
        return VersionKey(is_word=True, word=version)
    release = [int(part) for part in match["release"].split(".")]
    while len(release) > 1 and release[-1] == 0:
        release.pop()
    preview = _PREVIEW.match(match["rest"])
    return VersionKey(
        release=tuple(release),
        is_final=not preview,
        stage=_STAGES[preview["stage"].lower()] if preview else 0,
        suffix_numbers=tuple(int(number) for number in _NUMBER.findall(match["rest"])),
    )


def is_comparable(version: str) -> bool:
    """Tell whether other versions can be older or newer than this one."""
    return not version_key(version).is_word


def is_plain(version: str) -> bool:
    """Tell whether the text is one version number, unlike "2.4 or 2.5", "2.x" and "2 weeks"."""
    return is_comparable(version) and bool(_PLAIN.fullmatch(normalise(version)))


def is_undotted(version: str) -> bool:
    """Such a version can be compared only with others of its form."""
    return bool(_UNDOTTED.match(normalise(version)))


def spellings_of(version: str) -> list[str]:
    """Return a version, then its like with more or fewer zeros: "2.1+7", "2.1.0+7" and so on."""
    match = _VERSION.match(version)
    if not match or not is_comparable(version):
        return [version]
    numbers = match["release"].split(".")
    while len(numbers) > 1 and numbers[-1] == "0":
        numbers.pop()
    spellings = [version]
    while len(numbers) <= MAX_PADDED_NUMBERS:
        spellings.append(".".join(numbers) + match["rest"])
        numbers.append("0")
    return list(dict.fromkeys(spellings))


def at_or_after(version: str, floor: str) -> bool:
    """Tell whether `version` is known to be no older than `floor`. Words only equal themselves."""
    key, floor_key = version_key(version), version_key(floor)
    if key.is_word or floor_key.is_word:
        return bool(version) and version == floor
    return key >= floor_key
