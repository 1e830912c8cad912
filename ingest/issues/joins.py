"""Which issues are one, given who merged what and which signatures they share.

Issues are joined for as long as they have traces under one signature. Joins are worked out afresh
from that, whatever came before, so undoing a regrouping brings the same issues back.

Call these inside `Project.locked`.
"""

from collections import defaultdict
from collections.abc import Iterable

from ingest.issues import decisions, events, suggestions
from ingest.issues.family import Family
from ingest.issues.signals import family_changed
from ingest.issues.titles import update_titles
from ingest.models import Activity, Change, Issue, Signature, Trace
from symbols.base.batches import grouped

#: An issue's id -> the id of the issue that it redirects to.
Links = dict[int, int]


def reconcile(issue_ids: Iterable[int]) -> None:
    """Bring redirects, signatures, decisions and titles in line, for these issues' families."""
    issues = _with_their_families(issue_ids)
    signatures = list(Signature.objects.filter(issue__in=issues).only("project", "issue", "home"))
    old_links = {pk: issue.merged_into_id for pk, issue in issues.items() if issue.merged_into_id}
    lasting = {pk: target for pk, target in old_links.items() if not issues[pk].is_joined}
    joins = _joins(lasting, homes_by_signature(signatures, issues).values())
    links = lasting | joins
    links |= _heirs(issues, old_links, links, signatures)

    for pk, issue in issues.items():
        if links.get(pk) != old_links.get(pk):
            _record(issue, issues, old_links, links)
        if (links.get(pk), pk in joins) != (issue.merged_into_id, issue.is_joined):
            issue.merged_into_id, issue.is_joined = links.get(pk), pk in joins
            issue.save(update_fields=["merged_into", "is_joined"])
    for survivor_id, own in grouped(signatures, lambda s: _survivor(links, s.home_id)).items():
        hand_over(own, survivor_id)
    families = grouped(issues.values(), lambda issue: _survivor(links, issue.pk))
    for survivor_id, members in families.items():
        family = Family.from_members(issues[survivor_id], members)
        decisions.update_shown(family)
        family_changed.send(Issue, family=family)
    update_titles(families)
    suggestions.follow_issues(issues, families)


def homes_by_signature(signatures: list[Signature], among: Iterable[int]) -> dict[int, set[int]]:
    """Return the ids of the issues that each signature's traces belong to."""
    homes = defaultdict(set, {signature.pk: {signature.home_id} for signature in signatures})
    named = Trace.objects.filter(home__in=among).values_list("signature", "home")
    for signature_id, home_id in named.distinct():
        homes[signature_id].add(home_id)
    return homes


def hand_over(signatures: Iterable[Signature], issue_id: int) -> None:
    """Point signatures at an issue, and start moving their stored crashes to it."""
    leaving = [signature for signature in signatures if signature.issue_id != issue_id]
    kind = Change.Kind.UPDATE_CRASHES
    Change.objects.bulk_create(
        Change.new(each.project_id, kind, signature=each, issue_id=each.issue_id)
        for each in leaving
    )
    Signature.objects.filter(pk__in=[each.pk for each in leaving]).update(issue=issue_id)


def _with_their_families(issue_ids: Iterable[int]) -> dict[int, Issue]:
    issues: dict[int, Issue] = {}
    for issue in Issue.objects.filter(pk__in=issue_ids):
        if issue.pk not in issues:
            issues |= Family.of(issue.survivor()).members
    return dict(sorted(issues.items()))


def _joins(lasting: Links, sharing: Iterable[set[int]]) -> Links:
    """Link the issues that share a signature to the oldest of them."""
    links = dict(lasting)
    for oldest, *others in sorted(sorted(home_ids) for home_ids in sharing):
        for other in others:
            if _survivor(links, other) != _survivor(links, oldest):
                links[_survivor(links, other)] = oldest
    return {pk: target for pk, target in links.items() if pk not in lasting}


def _heirs(
    issue_ids: Iterable[int], old_links: Links, links: Links, signatures: list[Signature]
) -> Links:
    """Link each issue that is left with no traces to one that has some, if possible a relative."""
    heirs: dict[int, int] = {}
    for signature in signatures:
        old_survivor_id = _survivor(old_links, signature.home_id)
        heirs[old_survivor_id] = _survivor(links, signature.home_id)
    alive = {_survivor(links, signature.home_id) for signature in signatures}
    emptied = [pk for pk in issue_ids if pk not in links and pk not in alive]
    return {pk: heirs.get(_survivor(old_links, pk), min(alive)) for pk in emptied}


def _survivor(links: Links, issue_id: int) -> int:
    while issue_id in links:
        issue_id = links[issue_id]
    return issue_id


def _record(issue: Issue, issues: dict[int, Issue], old_links: Links, links: Links) -> None:
    """Say in the history what an issue has left, and what it has joined."""
    old_survivor = issues[_survivor(old_links, issue.pk)]
    survivor = issues[_survivor(links, issue.pk)]
    has_left = _survivor(links, old_survivor.pk) != survivor.pk
    if has_left:
        old_survivor.activities.create(kind=Activity.Kind.SEPARATED, other=issue)
        issue.activities.create(kind=Activity.Kind.SEPARATED, other=old_survivor)
    if issue is not survivor and (has_left or issue is old_survivor):
        events.record_join(survivor, issue)
