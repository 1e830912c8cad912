"""An issue's variants, with their counts, releases and times."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from django.db.models import Max, Min, Q, QuerySet, Sum

from ingest.issues.crash_paging import NEWEST_FIRST
from ingest.models import Crash, Environment, Issue, Tally, Trace, Variant
from ingest.releases.order import releases_of

#: Stands for the traces that an earlier release stored, until they are signed again.
UNKNOWN = 0
UNKNOWN_TITLE = "Crashes whose site is still being worked out"


@dataclass
class VariantSummary:
    id: int
    count: int
    # `describe` fills in the rest.
    title: str = UNKNOWN_TITLE
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    #: Those that its crashes are known to be in, newest first.
    releases: list[str] = field(default_factory=list)
    #: The id of a crash, unless retention has removed them all.
    sample_crash: int | None = None


def variants_of(issue: Issue) -> list[VariantSummary]:
    """Count the variants, commonest first. This reads one index, and no trace's row."""
    rows = traces_of(issue).values_list("variant").annotate(total=Sum("count")).order_by()
    found = [VariantSummary(pk or UNKNOWN, total) for pk, total in rows if total]
    return sorted(found, key=lambda variant: (-variant.count, variant.id))


def describe(issue: Issue, variants: Collection[VariantSummary]) -> None:
    """Fill in what takes the ledger to find out."""
    titles = dict(Variant.objects.filter(pk__in=_ids(variants)).values_list("pk", "title"))
    environment_ids = _add_times(issue, variants)
    all_ids = {pk for ids in environment_ids.values() for pk in ids}
    environments = Environment.objects.in_bulk(all_ids)
    order = [release.version for release in reversed(releases_of(issue.project))]
    for variant in variants:
        variant.title = titles.get(variant.id, UNKNOWN_TITLE)
        facts = [environments[pk].facts for pk in environment_ids[variant.id]]
        names = {name for each in facts if each.app_version for name in each.releases}
        variant.releases = [name for name in order if name in names]
        variant.sample_crash = _sample_crash(issue, variant)


def has_several_variants(issue: Issue) -> bool:
    some = list(traces_of(issue).filter(variant__gt=UNKNOWN).values_list("variant", flat=True)[:1])
    return bool(some) and has_other_variants(issue, some)


def has_other_variants(issue: Issue, variant_ids: Collection[int]) -> bool:
    """Probe the index between these ids, where "not in" would read all of their traces."""
    traces, bounds = traces_of(issue), [UNKNOWN, *sorted(variant_ids)]
    for low, high in pairwise(bounds):
        if high > low + 1 and traces.filter(variant__gt=low, variant__lt=high).exists():
            return True
    return traces.filter(variant__gt=bounds[-1]).exists()


def title_of(variant_id: int) -> str:
    if variant_id == UNKNOWN:
        return UNKNOWN_TITLE
    titles = Variant.objects.filter(pk=variant_id).values_list("title", flat=True)
    return titles.first() or f"Variant {variant_id}"


def at_site(variant_id: int) -> Q:
    """Select the crashes or tallies of a variant."""
    return Q(trace__variant=variant_id or None)


def with_final_counts(part: Issue) -> Issue:
    """Give an issue that was just split off the totals that it has once its crashes are moved."""
    split = part.split
    sides = [part.pk, split.source_id]
    traces = Trace.objects.filter(signature__issue__in=sides, variant__in=split.variants.all())
    totals = Tally.objects.filter(trace__in=traces.values("pk")).aggregate(
        total=Sum("count"), first=Min("first_seen"), last=Max("last_seen")
    )
    part.count = totals["total"] or 0
    part.first_seen, part.last_seen = totals["first"], totals["last"]
    return part


def traces_of(issue: Issue) -> QuerySet[Trace]:
    return Trace.objects.filter(signature__in=issue.signatures.values("pk"))


def _ids(variants: Collection[VariantSummary]) -> list[int]:
    return [variant.id for variant in variants]


def _add_times(issue: Issue, variants: Collection[VariantSummary]) -> dict[int, list[int]]:
    """Also return the ids of each variant's environments, which the same rows give."""
    by_id = {variant.id: variant for variant in variants}
    are_wanted = Q(trace__variant__in=by_id)
    if UNKNOWN in by_id:
        are_wanted |= at_site(UNKNOWN)
    tallies = Tally.objects.filter(are_wanted, trace__signature__in=issue.signatures.values("pk"))
    rows = tallies.values_list("trace__variant", "environment").order_by()
    environment_ids = defaultdict(list)
    for pk, environment_id, first, last in rows.annotate(Min("first_seen"), Max("last_seen")):
        variant = by_id[pk or UNKNOWN]
        variant.first_seen = min(variant.first_seen or first, first)
        variant.last_seen = max(variant.last_seen or last, last)
        environment_ids[variant.id].append(environment_id)
    return environment_ids


def _sample_crash(issue: Issue, variant: VariantSummary) -> int | None:
    """Return its latest crash, which is found by its time however rare the variant is."""
    if not variant.last_seen:  # Its last crash was deleted a moment ago.
        return None
    latest = issue.crashes.filter(at_site(variant.id), occurred_at=variant.last_seen)
    if pk := latest.order_by(*NEWEST_FIRST).values_list("pk", flat=True).first():
        return pk
    traces = traces_of(issue).filter(variant=variant.id or None)
    others = Crash.objects.filter(trace__in=traces.values("pk")).order_by()
    return next(iter(others.values_list("pk", flat=True)[:1]), None)
