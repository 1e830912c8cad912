"""Finding issues by the number or the address of a filing."""

import re
from urllib.parse import urlsplit

from django.db.models import Q

from crashboard.upstream.models import Filing
from ingest.models import Project

# The last number of "FB1234567", "google/XNNPACK#12" or "https://example.com/browse/APP-12/"
_NUMBER = re.compile(r"(?<![0-9])(?P<number>[0-9]+)[^0-9]*$")
# https://example.com    example.com/crash-on-start
_ADDRESS = re.compile(r"://|^[\w.-]+\.[A-Za-z]+/")


def could_be_one(text: str) -> bool:
    return bool(_NUMBER.search(text)) or bool(_ADDRESS.search(text))


def issues(project: Project, text: str) -> Q:
    if not could_be_one(text):
        return Q(pk__in=[])
    sought = _comparable(text)
    match = _NUMBER.search(sought)
    candidates = Filing.objects.filter(
        issue__project=project, reference__icontains=match["number"] if match else sought
    )
    return Q(pk__in={filing.issue_id for filing in candidates if sought in _names(filing)})


def _names(filing: Filing) -> set[str]:
    """List the ways in which people write a filing."""
    address = urlsplit(filing.reference)
    path = address.path.rstrip("/")
    names = {filing.reference, filing.url, filing.label, filing.label.rpartition("/")[2]}
    # Most trackers have the number in the path, and Bugzilla in the query.
    if match := _NUMBER.search(path) or _NUMBER.search(address.query):
        names |= {match["number"], f"#{match['number']}", path.rpartition("/")[2]}
    return {_comparable(name) for name in names}


def _comparable(name: str) -> str:
    """Leave out what people may or may not type: a scheme, "www.", a last slash and spaces."""
    name = name.lower().removeprefix("https://").removeprefix("http://")
    return name.removeprefix("www.").rstrip("/").replace(" ", "")
