"""Masking what is private in a brief, which may be pasted into anyone's coding agent."""

import re
from collections.abc import Iterable, Iterator

from crashboard.brief.document import CUT
from crashboard.upstream.reports import privacy
from crashboard.upstream.reports.content import private_title
from crashboard.upstream.reports.labelled_secrets import REMOVED
from ingest.models import Issue

# MIIEvQIBADANBgkqhkiG9w0BAQEFAASC    Proc-Type: 4,ENCRYPTED    -----END PRIVATE KEY-----
_PART_OF_KEY = re.compile(r"[A-Za-z\d+/=]*|(?:Proc-Type|DEK-Info): .*|-----END .*")


def masked(text: str) -> str:
    """Mask as an upstream report does, but keep the folders that lead to the code."""
    kept = privacy.scrub_keeping_paths(text)
    return kept + CUT if len(text) > privacy.MAX_TEXT else kept


def masked_lines(texts: Iterable[str]) -> Iterator[str]:
    """Mask a log, in which a private key takes many lines."""
    is_in_key = False
    for text in texts:
        is_in_key = is_in_key and bool(_PART_OF_KEY.fullmatch(text.strip()))
        yield REMOVED if is_in_key else masked(text)
        if "PRIVATE KEY-----" in text:
            is_in_key = "-----END " not in text


def title_of(issue: Issue) -> str:
    """Return the page's title, unless its message held something private."""
    if not issue.trace:
        return without_message(issue.title)
    crash = issue.trace.resolved
    if crash.message and masked(crash.message) != crash.message:
        return private_title(crash, issue.project.rules)
    return privacy.without_identifiers(issue.title)


def without_message(title: str) -> str:
    """A stored title quotes its message in parts, in which a secret would go unrecognised."""
    return masked(title.partition(": ")[0])
