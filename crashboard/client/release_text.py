"""The API's answer about a release, as text for a terminal or a CI log."""

from collections.abc import Iterator
from typing import Any

from crashboard.display.numbers import crash_free
from crashboard.display.wording import plural
from symbols.base.text import escaped

Json = dict[str, Any]
#: Of each group. `--json` has more.
MAX_ISSUES = 5
ISSUE_GROUPS = ("new", "regressed", "worse", "better", "gone")
LIBRARY_GROUPS = {
    "changed": "Changed libraries",
    "unchanged": "Unchanged libraries",
    "added": "Uploaded only for {version}",
    "removed": "Uploaded only for {against}",
}


def render(report: Json) -> str:
    parts = [_verdict(report), _figures(report), _evidence(report)]
    parts += [_issues(report, group) for group in ISSUE_GROUPS]
    parts.append(_libraries(report))
    paragraphs = ("\n".join(map(escaped, lines)) for lines in parts)
    return "\n\n".join(filter(None, paragraphs))


def _verdict(report: Json) -> Iterator[str]:
    against = f" against {report['against']}" if report["against"] else ""
    yield f"{report['version']}{against}: {report['verdict']}"
    yield report["reason"]
    yield from report["notes"]


def _figures(report: Json) -> Iterator[str]:
    crashes = plural(report["crashes"], "crash", "crashes")
    if report["installs"]:
        crashes += f", {plural(report['installs'], 'installation')} affected"
    if report["possible_crashes"]:
        crashes += f"; {report['possible_crashes']:,} more may be its own"
    yield crashes
    if report["sessions"]:
        sessions = plural(report["sessions"], "session")
        yield f"{crash_free(report['crash_free'])} crash-free, of {sessions}"
        yield f"{report['adoption']:.1%} adoption"
    elif report["crashes"]:
        yield f"{report['crash_share']:.1%} of the project's crashes: a share, not a rate"


def _evidence(report: Json) -> Iterator[str]:
    evidence = report["evidence"]
    if not evidence:
        return
    yield f"Compared by {', '.join(evidence['compared_by']) or 'sessions'}:"
    for side in (evidence["release"], evidence["against"]):
        counts = f"{side['sessions']:,}; {evidence['unit']} {side['crashes']:,}"
        yield f"  {side['version']}: sessions {counts}, of which {side['counted']:,} compared"


def _issues(report: Json, group: str) -> Iterator[str]:
    total = report["issue_totals"][group]
    if not total:
        return
    is_by_share = report["issues_by_share"] and group not in {"new", "regressed"}
    yield f"{group.title()} issues{', by share of crashes' if is_by_share else ''}: {total:,}"
    for issue in report[group][:MAX_ISSUES]:
        counts = plural(issue["comparison"]["crashes"], "crash", "crashes")
        if before := issue["comparison"]["against_crashes"]:
            counts += f"; {before:,} in {report['against']}"
        if ratio := issue["comparison"]["ratio"]:
            counts += f"; {ratio:.2f} times the {'share' if is_by_share else 'rate'}"
        yield f"  {issue['short_id']}  {issue['title']} ({counts})"
    if total > MAX_ISSUES:
        yield f"  and {total - MAX_ISSUES:,} more"


def _libraries(report: Json) -> Iterator[str]:
    if not report["libraries"]:
        return
    for group, heading in LIBRARY_GROUPS.items():
        names = report["libraries"][group]
        if names:
            yield f"{heading.format_map(report)}: {', '.join(names)}"
