"""Finding the issue that an id, a short id or a page's address means."""

import re
from typing import Any
from urllib.parse import urlsplit

from crashboard.client.api_client import Client
from crashboard.client.errors import ApiError
from crashboard.client.projects import project_route

_ID = re.compile(r"[0-9]{1,18}")
# "MY-APP-12"
_SHORT_ID = re.compile(r"(?P<slug>[\w-]+)-(?P<number>[0-9]{1,9})", re.ASCII)
# "https://crashes.example.com/issues/57/?crash=3"
_PAGE = re.compile(r"https?://(?P<host>[^/\s]+)[^?#\s]*/issues/(?P<id>[0-9]{1,18})(?:[/?#]\S*)?")
_CRASH = re.compile(r"[?&]crash=([0-9]{1,18})")


def find_issue(api: Client, reference: int | str) -> Any:
    text = str(reference).strip()
    if _ID.fullmatch(text):
        return api.get(f"issues/{text}/", {})
    if short_id := _SHORT_ID.fullmatch(text):
        project = project_route(short_id["slug"].lower())
        return api.get(f"{project}/issues/{short_id['number']}/", {})
    if page := _PAGE.fullmatch(text):
        issue = api.get(f"issues/{page['id']}/", {})
        # The same number on GitHub, or on another Crashboard, is another issue.
        if page["host"].lower() not in (_host(issue["url"]), _host(str(api.url))):
            raise ApiError(f"{text} is not on this Crashboard, which is {_host(issue['url'])}.")
        return issue
    raise ApiError(
        f"{text[:200]!r} names no issue. Give its id (57), its short id (APP-12) or its page's URL."
    )


def crash_in(reference: int | str) -> int | None:
    """Return the id of the crash that a page's address selects."""
    found = _CRASH.search(str(reference))
    return int(found[1]) if found else None


def _host(url: str) -> str:
    return urlsplit(url).netloc.lower()
