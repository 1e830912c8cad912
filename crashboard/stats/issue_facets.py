"""An issue's counts by facet, and those that stand out from the rest of its project."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, Sum

from crashboard.stats import by_installation, standout
from ingest.models import Issue

TITLES = {
    "os": "OS",
    "os_version": "OS version",
    "app_version": "App version",
    "device": "Device",
    "arch": "Architecture",
    "tag": "Tag",
    "emulator": "Emulator",
}
#: Of an issue's tags, only the commonest are read.
MAX_TAGS = 200


@dataclass(frozen=True)
class IssueFacets:
    crashes: standout.Sample
    #: What was compared to find the excesses.
    samples: by_installation.Samples
    excesses: list[standout.Excess]


def facets_of(issue: Issue) -> IssueFacets:
    own = _issue_sample(issue)
    project = _project_sample(issue, [value for key, value in own.counts if key == "tag"])
    samples = by_installation.recounted(issue, own, project)
    excesses = standout.find(samples.issue, samples.project, tests=issue.project.facets.count())
    return IssueFacets(own, samples, excesses)


def _issue_sample(issue: Issue) -> standout.Sample:
    facets = issue.facets.values_list("key", "value", "count")
    tags = facets.filter(key="tag").order_by("-count", "value")[:MAX_TAGS]
    return _sample(issue.count, [*facets.exclude(key="tag"), *tags])


def _project_sample(issue: Issue, tags: list[str]) -> standout.Sample:
    facets = issue.project.facets.filter(~Q(key="tag") | Q(value__in=tags))
    crashes = issue.project.days.aggregate(crashes=Sum("count", default=0))["crashes"]
    return _sample(crashes, facets.values_list("key", "value", "count"))


def _sample(crashes: int, rows: Iterable[tuple[str, str, int]]) -> standout.Sample:
    return standout.Sample(crashes, {(key, value): count for key, value, count in rows})
