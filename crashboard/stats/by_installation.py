"""Samples for `standout` in which an installation counts once, however often it crashed.

A crash with no installation's id counts as an installation of its own, unless a sample is taken.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from crashboard.stats.standout import Facet, Sample, is_comparable
from ingest.counts import install_store
from ingest.counts.install_sketches import Scope, Sketches
from ingest.counts.sketch import Sketch, unpair
from ingest.facts import Facts
from ingest.models import Environment, Issue
from symbols.base.batches import chunked

#: A sample of installations may stand for crashes of which this share have an id.
MIN_COVERAGE = 0.9
_FACET_FIELDS = ("os_name", "os_version", "app_version", "device", "arch", "emulator", "tags")

FacetsByEnvironment = dict[int, list[Facet]]


@dataclass(frozen=True)
class Samples:
    issue: Sample
    #: The issue and the others together.
    project: Sample
    #: What most of the issue's sample consists of, in the plural.
    unit: str = "crashes"
    #: There were too many installations to count them all.
    is_sampled: bool = False


def recounted(issue: Issue, own_crashes: Sample, project_crashes: Sample) -> Samples:
    """Take the counts of crashes, and return those of installations."""
    if not is_comparable(own_crashes, project_crashes):
        return Samples(own_crashes, project_crashes)
    stored = install_store.load(issue.project, [Scope(), Scope(issue.pk)])
    if Scope() not in stored:
        return Samples(own_crashes, project_crashes)
    ours = stored.get(Scope(issue.pk), Sketches()).environments
    theirs = stored[Scope()].environments
    theirs.subtract(ours)
    other_crashes = project_crashes - own_crashes
    facets = _facets_of(ours, theirs)

    is_covered = theirs.total >= MIN_COVERAGE * other_crashes.size
    # Either the issue is sampled too, or the sample stands for nearly all other crashes.
    samples_others = not ours.is_exact or (is_covered and not theirs.is_exact)
    own = _installations(ours, facets)
    if ours.is_exact:
        own += own_crashes - _crashes(ours, facets)
    others = _installations(theirs, facets)
    if not samples_others:
        others += other_crashes - _crashes(theirs, facets)
    # The counts of crashes leave out the issue's rarest tags.
    listed = {facet: count for facet, count in own.counts.items() if facet in own_crashes.counts}
    unit = "installations" if not ours.is_exact or ours.total * 2 > own_crashes.size else "crashes"
    return Samples(replace(own, counts=listed), own + others, unit, samples_others)


def _installations(sketch: Sketch, facets: FacetsByEnvironment) -> Sample:
    by_install: dict[int, set[Facet]] = defaultdict(set)
    for key in sketch.keys:
        install, environment_id = unpair(key)
        by_install[install].update(facets[environment_id])
    return Sample.of_installations(by_install.values())


def _crashes(sketch: Sketch, facets: FacetsByEnvironment) -> Sample:
    counts: Counter[Facet] = Counter()
    for key, crashes in sketch.items():
        _, environment_id = unpair(key)
        for facet in facets[environment_id]:
            counts[facet] += crashes
    return Sample(sum(sketch.counts), counts)


def _facets_of(*sketches: Sketch) -> FacetsByEnvironment:
    environment_ids = set()
    for sketch in sketches:
        for key in sketch.keys:
            _, environment_id = unpair(key)
            environment_ids.add(environment_id)
    facets: FacetsByEnvironment = defaultdict(list)
    for ids in chunked(environment_ids):
        # Building models would take most of the time of an issue's page.
        for row in Environment.objects.filter(pk__in=ids).values("pk", *_FACET_FIELDS):
            pk = row.pop("pk")
            facets[pk] = list(Facts(**row).facets())
    return facets
