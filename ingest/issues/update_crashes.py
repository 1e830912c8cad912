"""Bringing stored crashes in line with their trace and their project, a few at a time.

A merge or a regrouping gives a trace another issue, one of its builds joins or leaves a release,
and a project stops summing a tag. Each takes effect at once for new crashes, and starts a `Change`
that walks the stored ones: trace by trace, first the crashes and then the tallies of pruned ones.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

from django.db.models import F, QuerySet

from ingest import changes
from ingest.counts import environments, ledger
from ingest.counts.edits import Edit, save_edits
from ingest.counts.entries import crash_entries, tally_entries
from ingest.facts import Facts
from ingest.issues import events
from ingest.models import Change, Crash, Environment, Project, Tally, Trace
from ingest.releases.app_versions import with_app_versions
from ingest.versions import normalise

#: A trace costs two queries, however few crashes it has.
STEP_TRACES = 10


@dataclass
class Cursor:
    """The trace in hand, and the ids of its last crash and tally that are done."""

    trace: int = 0
    crash: int = 0
    tally: int = 0


def pending(project_id: int) -> QuerySet[Change]:
    return Change.objects.filter(project=project_id, kind=Change.Kind.UPDATE_CRASHES)


def step(project: Project, change: Change) -> bool:
    cursor = Cursor(**change.cursor)
    traces = _traces_of(change).filter(pk__gte=cursor.trace).order_by("pk")
    trace_ids = list(traces.values_list("pk", flat=True)[:STEP_TRACES])
    crash_ids: list[int] = []
    tally_ids: list[int] = []
    room = changes.STEP_ROWS
    for trace_id in trace_ids:
        if trace_id != cursor.trace:
            cursor = Cursor(trace_id)
        crashes, tallies = _take_rows(cursor, room)
        crash_ids += crashes
        tally_ids += tallies
        room -= len(crashes) + len(tallies)
        if not room:
            break
        cursor = Cursor(trace_id + 1)
    update_crashes(project, crash_ids)
    update_pruned_tallies(project, tally_ids)
    change.cursor = asdict(cursor)
    return bool(room) and len(trace_ids) < STEP_TRACES


def update_crashes(project: Project, crash_ids: Sequence[int]) -> None:
    rows = Crash.objects.filter(pk__in=crash_ids)
    due_issues = dict(rows.values_list("trace", "trace__signature__issue"))
    crashes = list(rows.with_facts().defer("details", "upload", "identity"))
    due_facts = with_app_versions(project, [(crash, _respelt(crash.facts)) for crash in crashes])
    edits, given_a_version = [], []
    for crash, facts in zip(crashes, due_facts, strict=True):
        issue_id = due_issues[crash.trace_id]
        if facts.releases != crash.facts.releases:
            given_a_version.append(crash.pk)
        summed = environments.summed_part(project, facts)
        if issue_id != crash.issue_id or summed != crash.environment.facts:
            edits.append(Edit(crash, facts, issue_id))
    save_edits(project, edits)
    if given_a_version:
        _check_for_regressions(project, given_a_version)


def update_pruned_tallies(project: Project, tally_ids: Sequence[int]) -> None:
    """Move what is left of these tallies once their crashes are in line.

    Pruned crashes keep their app version, since nothing says any more whether it was inherited.
    """
    if not tally_ids:
        return
    # One that has crashes again belongs to a later change, which will move those first.
    tallies = Tally.objects.filter(pk__in=tally_ids, pruned=F("count"))
    due_issues = dict(tallies.values_list("trace", "trace__signature__issue"))
    old, new = [], []
    for entry in list(tally_entries(tallies)):
        facts = environments.summed_part(project, _respelt(entry.facts))
        due = entry._replace(issue_id=due_issues[entry.trace_id], facts=facts)
        if due != entry:
            old.append(entry)
            new.append(due)
    ids = Environment.ids_for(entry.facts for entry in new)
    new = [entry._replace(environment_id=ids[entry.facts]) for entry in new]
    ledger.replace(project, old, new, are_pruned=True)


def _respelt(facts: Facts) -> Facts:
    """Crashboard 0.1.0 stored an app version as it was sent, such as "v2.1"."""
    app_version = normalise(facts.app_version)
    return facts if app_version == facts.app_version else replace(facts, app_version=app_version)


def _traces_of(change: Change) -> QuerySet[Trace]:
    if change.trace_id:
        return Trace.objects.filter(pk=change.trace_id)
    if change.signature_id:
        return Trace.objects.filter(signature=change.signature_id)
    return Trace.objects.filter(project=change.project_id)


def _take_rows(cursor: Cursor, limit: int) -> tuple[list[int], list[int]]:
    """Return the ids of the trace's next crashes and pruned tallies, and move the cursor on."""
    crashes = Crash.objects.filter(trace=cursor.trace, pk__gt=cursor.crash)
    crash_ids = list(crashes.order_by("pk").values_list("pk", flat=True)[:limit])
    tallies = Tally.objects.filter(trace=cursor.trace, pruned__gt=0, pk__gt=cursor.tally)
    tally_ids = list(tallies.order_by("pk").values_list("pk", flat=True)[: limit - len(crash_ids)])
    cursor.crash = max(crash_ids, default=cursor.crash)
    cursor.tally = max(tally_ids, default=cursor.tally)
    return crash_ids, tally_ids


def _check_for_regressions(project: Project, crash_ids: Iterable[int]) -> None:
    """A crash since the fix may turn out to be from an app version that was to have it."""
    since_fix = Crash.objects.filter(pk__in=crash_ids, occurred_at__gt=F("issue__resolved_at"))
    entries = crash_entries(since_fix.exclude(issue__resolved_in=""))
    events.record_regressions(project, list(entries))
