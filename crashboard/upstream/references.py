"""What a filing's reference, an address or an FB number, says about the report."""

import re
from urllib.parse import urlsplit

FEEDBACK_ID = re.compile(r"FB(?P<number>[0-9]{5,12})")
# /google/XNNPACK/issues/12    /kleidi/kleidiai/-/issues/7
_REPOSITORY_ISSUE = re.compile(r"/(?P<name>.+?/.+?)(?:/-)?/(?:issues|pull)/(?P<number>\d+)/?")
_OS_TRACKERS = (
    "https://feedbackassistant.apple.com/",
    "https://developer.apple.com/",
    "https://issuetracker.google.com/",
)


def url(reference: str) -> str:
    if feedback := FEEDBACK_ID.fullmatch(reference):
        return f"https://feedbackassistant.apple.com/feedback/{feedback['number']}"
    return reference


def label(reference: str) -> str:
    """Shorten a reference, but keep all that tells it from another report in its tracker."""
    parts = urlsplit(reference)
    if issue := _REPOSITORY_ISSUE.fullmatch(parts.path):
        return f"{issue['name']}#{issue['number']}"
    return reference.removeprefix(f"{parts.scheme}://").removeprefix("www.").removesuffix("/")


def repository(reference: str) -> str:
    """Return the repository's own name, such as "XNNPACK", or "" for any other tracker."""
    issue = _REPOSITORY_ISSUE.fullmatch(urlsplit(reference).path)
    return issue["name"].rpartition("/")[2] if issue else ""


def is_with_an_os_vendor(reference: str) -> bool:
    return reference.lower().startswith(("fb", *_OS_TRACKERS))
