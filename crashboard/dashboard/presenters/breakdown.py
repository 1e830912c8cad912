"""Where an issue's crashes happen, and how that differs from the rest of its project."""

from dataclasses import dataclass
from urllib.parse import urlencode

from crashboard.dashboard.presenters.palette import Palette
from crashboard.stats import by_installation, standout
from crashboard.stats.issue_facets import TITLES, facets_of
from crashboard.stats.os_versions import OsVersion
from ingest.models import Issue

MAX_SHARES = 5


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    share: float
    #: The query string of the issue's crashes that have it.
    params: str
    css: str = ""


@dataclass(frozen=True)
class Group:
    key: str
    title: str
    shares: list[Share]
    #: How many smaller values are left out.
    more: int


@dataclass(frozen=True)
class Breakdown:
    palette: Palette
    groups: list[Group]
    #: Each with the title of its key.
    excesses: list[tuple[str, standout.Excess]]
    is_comparable: bool
    samples: by_installation.Samples

    @property
    def devices(self) -> list[str]:
        """Those that it shows."""
        found = [excess.value for _, excess in self.excesses if excess.key == "device"]
        for group in self.groups:
            if group.key == "device":
                found += [share.label for share in group.shares]
        return found


def for_issue(issue: Issue) -> Breakdown:
    rows = issue.systems.values_list("os_name", "os_version", "beta", "count")
    os_versions = {OsVersion(name, version, beta): count for name, version, beta, count in rows}
    palette = Palette(os_versions)
    facets = facets_of(issue)
    own, samples = facets.crashes, facets.samples
    by_os = [
        Share(os_version.label, count, count / own.size, os_version.params, palette.css(os_version))
        for os_version, count in os_versions.items()
    ]
    groups = [_group("os_version", by_os)]
    groups += [_group(key, _shares(own, key)) for key in ("app_version", "device", "arch", "tag")]
    return Breakdown(
        palette,
        [group for group in groups if group.shares],
        [(TITLES[excess.key], excess) for excess in facets.excesses],
        standout.is_comparable(samples.issue, samples.project),
        samples,
    )


def _shares(sample: standout.Sample, wanted: str) -> list[Share]:
    return [
        Share(value, count, count / sample.size, urlencode({key: value}))
        for (key, value), count in sample.counts.items()
        if key == wanted
    ]


def _group(key: str, shares: list[Share]) -> Group:
    shares.sort(key=lambda share: (-share.count, share.label))
    return Group(key, TITLES[key], shares[:MAX_SHARES], max(len(shares) - MAX_SHARES, 0))
