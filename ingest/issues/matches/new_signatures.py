"""Joining signatures to issues as they arrive. Call this inside `Project.locked`.

A joined signature has a home issue like any other, which redirects from the start and is covered by
the decisions on the issue that it joined. So nothing of that issue is read or changed here, however
large it is, and only live issues are announced.
"""

from collections import defaultdict
from typing import NamedTuple

from ingest.grouping.matching import Outline
from ingest.issues.matches.known import Known
from ingest.issues.matches.second_stage import SecondStage, Verdict, placeholder_id
from ingest.issues.suggestions import Evidence
from ingest.models import Activity, Issue, Match, Project, Signature


class Newcomer(NamedTuple):
    """A signature that was just stored with an issue of its own, and is not yet in the index."""

    signature: Signature
    trace_id: int
    outline: Outline


def match_newcomers(project: Project, newcomers: list[Newcomer], stage: SecondStage) -> None:
    """Record joins and suggestions. The `issue_id` of each signature that joins is updated."""
    if not newcomers:
        return
    verdicts = stage.decide(project, [newcomer.outline for newcomer in newcomers])
    placeholders = {placeholder_id(position): each for position, each in enumerate(newcomers)}
    matches, activities = [], []
    joining = defaultdict(list)
    for newcomer, verdict in zip(newcomers, verdicts, strict=True):
        if not verdict:
            continue
        known = _with_stored_ids(verdict.known, placeholders)
        matches.append(_new_match(newcomer, verdict._replace(known=known)))
        if verdict.joins:
            joining[known.anchor_id, known.issue_id].append(newcomer.signature)
            activities.append(_new_activity(matches[-1], known.anchor_id))
    for (anchor_id, issue_id), signatures in joining.items():
        _redirect(signatures, anchor_id, issue_id)
    Match.objects.bulk_create(matches)
    Activity.objects.bulk_create(activities)


def _with_stored_ids(known: Known, placeholders: dict[int, Newcomer]) -> Known:
    def issue_id(pk: int) -> int:
        return placeholders[pk].signature.home_id if pk in placeholders else pk

    if known.trace_id not in placeholders:
        return known
    return known._replace(
        trace_id=placeholders[known.trace_id].trace_id,
        issue_id=issue_id(known.issue_id),
        home_id=issue_id(known.home_id),
        anchor_id=issue_id(known.anchor_id),
    )


def _new_match(newcomer: Newcomer, verdict: Verdict) -> Match:
    evidence = Evidence.of(newcomer.trace_id, verdict.known.trace_id, verdict.likeness)
    return Match(
        project_id=newcomer.signature.project_id,
        state=Match.State.JOINED if verdict.joins else Match.State.SUGGESTED,
        issue_id=newcomer.signature.home_id,
        other_id=verdict.known.home_id if verdict.joins else verdict.known.issue_id,
        on_arrival=verdict.joins,
        **evidence._asdict(),
    )


def _new_activity(match: Match, issue_id: int) -> Activity:
    kind = Activity.Kind.MATCHED
    return Activity(issue_id=issue_id, kind=kind, other_id=match.issue_id, text=match.reason)


def _redirect(signatures: list[Signature], anchor_id: int, issue_id: int) -> None:
    Issue.objects.filter(pk__in=[each.home_id for each in signatures]).update(
        merged_into=anchor_id, is_matched=True, status_covered_by=anchor_id
    )
    Signature.objects.filter(pk__in=[each.pk for each in signatures]).update(issue=issue_id)
    for signature in signatures:
        signature.issue_id = issue_id
