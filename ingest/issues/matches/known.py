"""Stored signatures as the second stage sees them: an outline, and the issue that it is in."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from django.db.models import BigIntegerField, Exists, Min, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce

from ingest.grouping.matching import Outline
from ingest.index.search import StoredOutline, load_outlines
from ingest.models import IndexEntry, Issue, Match, Signature
from symbols.base.batches import chunked


class Known(NamedTuple):
    """A signature that a stack is compared with. One not yet stored has a `placeholder_id`."""

    outline: Outline
    trace_id: int
    #: The issue that shows it.
    issue_id: int
    #: The issue that its trace belongs to, apart from merges and joins.
    home_id: int
    #: What a signature that joins it redirects to: its home, or the issue that its home joined.
    anchor_id: int
    #: Its issue is resolved or ignored.
    is_closed: bool = False

    @property
    def is_unconfirmed(self) -> bool:
        """Tell whether a match put it into its issue, and no person confirmed that."""
        return self.anchor_id != self.home_id


def load_known(stored: Collection[StoredOutline]) -> dict[int, Known]:
    """Look up where these signatures are now, by their ids. Those that are gone are left out."""
    outlines = {each.signature_id: each.outline for each in stored}
    known = {}
    for ids in chunked(outlines):
        entries = IndexEntry.objects.filter(pk__in=ids, signature__issue__is_deleted=False)
        # With its source deleted, a split keeps to its own sites, and stands for no other issue.
        entries = entries.filter(
            Q(signature__split=None) | Q(signature__split__source__is_deleted=False)
        )
        entries = entries.annotate(
            shown_in=Coalesce(
                _before_split("issue"), "signature__issue", output_field=BigIntegerField()
            ),
            status=Coalesce(_before_split("issue__status"), "signature__issue__status"),
            home_id=Coalesce(
                _before_split("home"),
                "trace__home",
                "signature__home",
                output_field=BigIntegerField(),
            ),
        )
        rows = list(entries.values_list("pk", "trace", "shown_in", "status", "home_id"))
        anchor_ids = _anchor_ids({home_id for *_, home_id in rows})
        for pk, trace_id, issue_id, status, home_id in rows:
            anchor_id, is_closed = anchor_ids.get(home_id) or home_id, status != Issue.Status.OPEN
            known[pk] = Known(outlines[pk], trace_id, issue_id, home_id, anchor_id, is_closed)
    return known


def load_anchors(known: Iterable[Known]) -> dict[int, Known]:
    """Load the first signature of each issue that some of these joined, by that issue's id."""
    first_ids: dict[int, int] = {}
    for ids in chunked({each.anchor_id for each in known if each.is_unconfirmed}):
        signatures = Signature.objects.filter(home__in=ids).values_list("home")
        first_ids.update(signatures.annotate(Min("pk")))
    loaded = load_known(load_outlines(first_ids.values()).values())
    return {anchor_id: loaded[pk] for anchor_id, pk in first_ids.items() if pk in loaded}


def with_anchors(known: list[Known], anchors: Mapping[int, Known]) -> list[Known]:
    """A stack must fit what an issue began with, which many joins push out of the index's reach."""
    by_trace = {each.trace_id: each for each in known}
    for each in known:
        if each.is_unconfirmed and (anchor := anchors.get(each.anchor_id)):
            by_trace.setdefault(anchor.trace_id, anchor)
    return list(by_trace.values())


def _before_split(column: str) -> Subquery:
    """A stack that was split off stands for its source. Once that is joined, the site decides."""
    source = Signature.objects.filter(
        project=OuterRef("signature__split__project"), key=OuterRef("signature__separated_from")
    )
    return Subquery(source.values(column))


def _anchor_ids(home_ids: Collection[int]) -> dict[int, int]:
    """Map each of these issues that a match joined by itself to the issue that it redirects to."""
    unconfirmed = Match.objects.joined().filter(issue=OuterRef("pk"), is_accepted=False)
    issues = Issue.objects.filter(Exists(unconfirmed), pk__in=home_ids, is_matched=True)
    return dict(issues.values_list("pk", "merged_into"))
