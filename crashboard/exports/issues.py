"""The issues of a search as CSV."""

from codecs import BOM_UTF8
from collections.abc import Iterator

from crashboard.accounts.models import User
from crashboard.exports.spreadsheets import Cell, csv_lines
from crashboard.search.issues import parse_query, search
from crashboard.search.window import Window
from crashboard.stats.os_versions import crashes_by_version
from crashboard.upstream.issue_owners import first_owners
from crashboard.web.links import absolute
from ingest.models import Issue, Project
from symbols.base.batches import chunked

BATCH = 100
#: Each is an attribute of an issue, and has the same name in the API.
_OWN_COLUMNS = (
    *("short_id", "title", "status", "kind", "signal", "library", "count", "installs"),
    *("first_seen", "last_seen", "created_at", "regressed_at", "resolved_in"),
)
COLUMNS = (*_OWN_COLUMNS, "assignee", "filtered_count", "owner", "os_versions", "id", "url")


def as_csv(project: Project, query: str, sort: str, user: User | None) -> Iterator[bytes]:
    """Search at once, so that later changes move no row. Read the rows as they are asked for."""
    results = search(project, parse_query(query), user)
    ids = list(results.sorted_by(sort).values_list("pk", flat=True))
    return _chunks(ids, results.window)


def _chunks(ids: list[int], window: Window) -> Iterator[bytes]:
    # Without the mark, Excel reads the file in the system's own encoding.
    yield BOM_UTF8 + csv_lines([COLUMNS])
    for batch in chunked(ids, BATCH):
        yield csv_lines(_rows(batch, window))


def _rows(ids: list[int], window: Window) -> Iterator[list[Cell]]:
    found = Issue.objects.visible().select_related("assignee", "project").in_bulk(ids)
    issues = [found[pk] for pk in ids if pk in found]
    in_window = window.crash_counts(ids) if window else {}
    owners = first_owners(issues)
    os_versions = crashes_by_version(ids)
    for issue in issues:
        labels = [os_version.label for os_version in os_versions[issue.pk]]
        yield [
            *(getattr(issue, name) for name in _OWN_COLUMNS),
            issue.assignee.username if issue.assignee else None,
            in_window.get(issue.pk, issue.count),
            owners[issue.pk].name if issue.pk in owners else None,
            ", ".join(labels),
            issue.pk,
            absolute("issue", issue.pk),
        ]
