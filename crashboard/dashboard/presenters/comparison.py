"""What the page that compares two stacks shows of each."""

from dataclasses import dataclass

from crashboard.dashboard.presenters import side_by_side
from crashboard.sources.frames import Sources, links_of
from ingest.crash import Crash
from ingest.grouping import matching
from ingest.grouping.calls import blamed_frames
from ingest.index.entries import outline_of_trace
from ingest.index.search import load_outlines
from ingest.models import Environment, Issue, Trace
from ingest.versions import release_of, version_key
from symbols.builds.catalog import StoredCatalog

#: Below these, the rows are folded.
SHOWN_ROWS = 20


@dataclass(frozen=True)
class Side:
    #: The issue that the match names, which may redirect.
    issue: Issue
    trace: Trace
    report: Crash
    #: Those that this very stack crashed in, oldest first.
    releases: list[str]
    os_versions: list[str]
    #: Of a crash with this stack, unless all are pruned.
    crash_id: int | None


@dataclass(frozen=True)
class Comparison:
    old: Side
    new: Side
    #: As it is today, which new symbols or rules may have changed since a match was made.
    likeness: matching.Likeness
    rows: list[side_by_side.Row]
    links: Sources

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.old, self.new

    @property
    def top_rows(self) -> list[side_by_side.Row]:
        return self.rows[:SHOWN_ROWS]

    @property
    def folded_rows(self) -> list[side_by_side.Row]:
        return self.rows[SHOWN_ROWS:]


def compare(old: Side, new: Side) -> Comparison:
    old_outline = outline_of_trace(old.issue.project, old.trace.pk)
    new_outline = outline_of_trace(new.issue.project, new.trace.pk)
    likeness = matching.compare(new_outline, old_outline, StoredCatalog())
    old_frames, new_frames = blamed_frames(old.report), blamed_frames(new.report)
    rows = side_by_side.lay_out(old_frames, new_frames, likeness)
    links = links_of([old_frames, new_frames], old.issue.project)
    return Comparison(old, new, likeness, rows, links)


def side(issue: Issue, trace: Trace) -> Side:
    environments = Environment.objects.filter(pk__in=trace.tallies.values("environment"))
    app_versions = environments.exclude(app_version="").values_list("app_version", flat=True)
    os_versions = environments.exclude(os_version="").values_list("os_name", "os_version")
    by_age = sorted(os_versions.distinct(), key=lambda each: (each[0], version_key(each[1])))
    return Side(
        issue,
        trace,
        trace.resolved,
        releases=sorted(set(map(release_of, app_versions.distinct())), key=version_key),
        os_versions=[f"{name} {version}" for name, version in by_age],
        crash_id=trace.crashes.order_by("-pk").values_list("pk", flat=True).first(),
    )


def closest_trace(issue: Issue, like: Trace) -> Trace | None:
    """Of an issue with several signatures, return the stack that made it a similar issue."""
    outline = outline_of_trace(issue.project, like.pk)
    signature_ids = issue.signatures.order_by("pk").values_list("pk", flat=True)
    stored = load_outlines(signature_ids[: matching.MAX_CANDIDATES]).values()
    scores = {each.trace_id: matching.compare(outline, each.outline).score for each in stored}
    if not scores:  # It is not indexed yet.
        return issue.trace
    return Trace.objects.filter(pk=max(scores, key=scores.__getitem__)).first()
