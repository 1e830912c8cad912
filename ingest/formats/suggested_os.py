"""An OS version that only the text around a report names."""

import re

from ingest.crash import Crash
from ingest.formats.fields.os_versions import (
    OS_VERSION,
    PRINTED_OS_NAMES,
    os_name,
    platform_of,
    version_with_beta,
)
from ingest.formats.unwrap import Document

#: People write at the top and the bottom of a paste.
LINES_AT_EACH_END = 200
MAX_LINE = 1_000
#: Rules out most lines far sooner than OS_VERSION does.
OS_NAME = re.compile("|".join(name.lower() for name in PRINTED_OS_NAMES))
# iOS 26.3 is fine; ...
CLAUSE_END = re.compile(r"[;,]|\. | but ")
UNAFFECTED = re.compile(
    r"\b(?:fine|works|worked|ok|okay|not (?:happen|crash|reproduc|affect)|no crash|deployment)"
    r"|n't (?:happen|crash|reproduc)",
    re.IGNORECASE,
)


def suggest_os(crashes: list[Crash], document: Document) -> None:
    """Offer the first version that the prose blames, to each crash that states none."""
    without_os = [crash for crash in crashes if not crash.os_version]
    mentions = _mentions(document) if without_os else {}
    for crash in without_os:
        for name, version in mentions.items():
            is_simulators_host = crash.emulator and name == "macOS"
            if crash.platform in (None, platform_of(name)) and not is_simulators_host:
                crash.suggested_os_name, crash.suggested_os_version = name, version
                break


def _mentions(document: Document) -> dict[str | None, str]:
    """Return the first version that is named for each OS, unless it is said to be unaffected."""
    lines = [line.text for line in document.unread() if line.text]
    ends = lines[:LINES_AT_EACH_END] + lines[LINES_AT_EACH_END:][-LINES_AT_EACH_END:]
    mentions: dict[str | None, str] = {}
    naming = [line[:MAX_LINE] for line in ends if OS_NAME.search(line.lower())]
    for clause in CLAUSE_END.split("; ".join(naming)):
        if (match := OS_VERSION.search(clause)) and not UNAFFECTED.search(clause):
            mentions.setdefault(os_name(match), version_with_beta(match))
    return mentions
