"""Joining issues that are stored already, and letting a joined issue go.

Either may have been announced and triaged. Call these inside `Project.locked`.
"""

from collections.abc import Mapping

from ingest import changes
from ingest.counts.entries import crash_entries
from ingest.issues import decisions, events, match_regressions
from ingest.issues.joins import reconcile
from ingest.issues.signals import symbols_brought_news
from ingest.issues.triage import log
from ingest.issues.variant_routes import Routes
from ingest.issues.variants import moves
from ingest.issues.variants.listing import has_other_variants
from ingest.models import Activity, Crash, Issue, Match, Project, Variant

_DECISIONS = [Activity.Kind.RESOLVED, Activity.Kind.IGNORED, Activity.Kind.REOPENED]


def join(project: Project, match: Match, anchor: Issue) -> None:
    """Carry out a saved join. The state that hides less wins, as in a merge.

    The exception is an issue that nobody triaged, if a person accepts the join: it follows the
    decisions on the other, as it would have if it had joined on arrival. So does one whose crashes
    all go on to an issue that was split off the other.
    """
    issue, holder = match.issue, anchor.survivor()
    decisions.end_covers_between(issue.family(), holder.family())
    issue.refresh_from_db(fields=["status_covered_by"])
    row = Issue.objects.filter(pk=issue.pk)
    row.update(merged_into=anchor, is_matched=True)
    if _is_untriaged(issue):
        row.update(status_covered_by=anchor)
        parts = _parts_by_variant(project, holder)
        _check_for_regressions(project, match, holder, parts)
        has_regressed = holder.status != Issue.objects.get(pk=holder.pk).status
        passes_through = bool(parts) and not has_other_variants(issue, parts)
        if not (match.is_accepted or has_regressed or passes_through):
            row.update(status_covered_by=issue.status_covered_by_id)
    events.record_match(Issue.objects.get(pk=holder.pk), match)
    reconcile([holder.pk])
    moves.collect_joined(holder)


def take_followers_along(leaving: Issue) -> None:
    """Before an issue leaves, point at it the signatures that joined only for being like it."""
    if not leaving.is_matched:
        return
    siblings = Match.objects.joined().filter(issue__merged_into=leaving.merged_into_id)
    generation = [leaving.pk]
    while generation:
        following = siblings.filter(other__in=generation, is_accepted=False).exclude(issue=leaving)
        generation = list(following.values_list("issue", flat=True))
        followers = Issue.objects.filter(pk__in=generation)
        covered = followers.filter(status_covered_by=leaving.merged_into_id)
        covered.update(status_covered_by=leaving)
        followers.update(merged_into=leaving)


def detach(issue: Issue, holder: Issue) -> None:
    """End an issue's redirect, and all that its family and the holder's did to each other."""
    leaving = set(issue.family())
    match_regressions.withdraw(holder, issue, leaving)
    Issue.objects.filter(pk=issue.pk).update(
        merged_into=None, merged_by_hand=False, is_joined=False, is_matched=False
    )
    decisions.end_covers_between(leaving, holder.family())


def announce_if_unheard_of(project: Project, match: Match, leaving: Activity) -> None:
    """Have digests list an issue as new when it leaves the one that it joined on arrival."""
    if match.on_arrival:
        leaving.serial = next(project.take_serials())
        leaving.save(update_fields=["serial"])


def take_apart(project: Project, reasons: Mapping[int, str]) -> None:
    """End the joins with these ids, which symbols have disproved. They may be made again."""
    touched = set()
    for pk, reason in reasons.items():
        if match := Match.objects.joined().filter(pk=pk, issue__is_deleted=False).first():
            touched |= {match.issue_id, match.issue.survivor().pk}
            _take_out(project, match, reason)
    if touched:
        reconcile(touched)


def _take_out(project: Project, match: Match, reason: str) -> None:
    issue, holder = match.issue, match.issue.survivor()
    take_followers_along(issue)
    detach(issue, holder)
    log(holder, Activity.Kind.SEPARATED, None, reason, other=issue)
    left = log(issue, Activity.Kind.SEPARATED, None, reason, other=holder)
    after = project.latest_serial()
    announce_if_unheard_of(project, match, left)
    latest = Crash.objects.filter(trace=match.trace_id).order_by("-pk")
    _tell_of_news(project, list(latest.values_list("pk", flat=True)[: changes.STEP_ROWS]), after)
    match.delete()


def _is_untriaged(issue: Issue) -> bool:
    decided = Activity.objects.filter(issue__in=issue.family(), kind__in=_DECISIONS)
    return issue.status == Issue.Status.OPEN and not decided.exists()


def _parts_by_variant(project: Project, source: Issue) -> dict[int, int]:
    """Map the variants that were split off an issue to the issues that have them now."""
    splits = project.splits.in_force().filter(source__in=source.family())
    variant_ids = set(Variant.objects.filter(splits__in=splits).values_list("pk", flat=True))
    routes, parts = Routes(project, variant_ids), {}
    for pk in variant_ids:
        split = routes.split_for("", pk, source)
        if split and (part := split.issue.survivor()) != source:
            parts[pk] = part.pk
    return parts


def _check_for_regressions(
    project: Project, match: Match, holder: Issue, parts: Mapping[int, int]
) -> None:
    """Test the joining issue's latest crashes against the fix of the issue that each will be in."""
    latest = match.issue.crashes.order_by("-occurred_at")[: changes.STEP_ROWS]
    rows = list(latest.values_list("pk", "trace", "trace__variant"))
    crash_ids = [pk for pk, _, _ in rows]
    goals = {trace_id: parts.get(variant_id, holder.pk) for _, trace_id, variant_id in rows}
    entries = crash_entries(Crash.objects.filter(pk__in=crash_ids))
    after = project.latest_serial()
    events.record_regressions(project, [e._replace(issue_id=goals[e.trace_id]) for e in entries])
    if not match.is_accepted:
        _tell_of_news(project, crash_ids, after)


def _tell_of_news(project: Project, crash_ids: list[int], after: int) -> None:
    if project.latest_serial() > after:
        symbols_brought_news.send(Project, project=project, crash_ids=crash_ids, after=after)
