"""The issues that are more frequent in a release than in another, or less.

The suspects are found by their totals. Each is then tested as a whole release is.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date
from math import log
from typing import NamedTuple

from crashboard.releases.counts import Count, Counts, Place
from crashboard.releases.exposure import Exposure
from crashboard.releases.overdispersion import bunch_size
from crashboard.releases.ratios import ERROR_RATE, Likelihood
from crashboard.releases.strata import Strata
from ingest.counts import installs
from ingest.counts.install_sketches import Installs
from ingest.models import IssueOs, IssueRelease, IssueReleaseDay, Project
from ingest.releases.coverage import Os

#: An issue is tested if it has so many crashes in one of the releases.
MIN_CRASHES = 5
#: A smaller factor between its two rates is not worth a look.
MIN_CHANGE = 1.25
#: In each direction, only so many suspects are tested: those with most crashes.
MAX_SUSPECTS = 100


class Shifts(NamedTuple):
    #: An issue's id -> its rate in the release over that in the other. None is unbounded.
    ratios: dict[int, float | None]
    #: If not, there were more suspects than are tested.
    is_complete: bool = True


class _Totals:
    """The crashes of each issue in one release."""

    def __init__(self, project: Project, release: str) -> None:
        rows = IssueRelease.objects.filter(project=project, release=release)
        self.certain = dict(rows.filter(is_certain=True).values_list("issue", "count"))
        self.uncertain = dict(rows.filter(is_certain=False).values_list("issue", "count"))
        #: The issues that are worth a test.
        self.frequent = {pk for pk, count in self.certain.items() if count >= MIN_CRASHES}

    def at_most(self, issue_id: int) -> int:
        return self.certain.get(issue_id, 0) + self.uncertain.get(issue_id, 0)


@dataclass
class _Crashes:
    """Those of one issue in one release."""

    certain: Counter[date] = field(default_factory=Counter)
    uncertain: Counter[date] = field(default_factory=Counter)
    installs: Installs | None = None

    @property
    def unidentified(self) -> int:
        return max(self.certain.total() - (self.installs.crashes if self.installs else 0), 0)

    @property
    def unidentified_share(self) -> float:
        return self.unidentified / (self.certain.total() or 1)

    def at_least(self, exposure: Counter[date]) -> Counts:
        """Count the certain crashes, and each installation once."""
        counted = self.unidentified + (self.installs.count if self.installs else 0)
        return self._counts(exposure, counted, Counter())

    def at_most(self, exposure: Counter[date]) -> Counts:
        """Count the uncertain crashes too, and each installation once a day."""
        counted = self.unidentified + (self.installs.install_days if self.installs else 0)
        return self._counts(exposure, counted, self.uncertain)

    def _counts(self, exposure: Counter[date], counted: int, more: Counter[date]) -> Counts:
        weight = counted / (self.certain.total() or 1)
        return {
            Place(day): Count(sessions, self.certain[day] * weight + more[day])
            for day, sessions in exposure.items()
        }


class ShiftFinder:
    def __init__(self, project: Project, version: str, against: str, exposure: Exposure) -> None:
        self._project, self._version, self._against = project, version, against
        self._exposure = exposure
        self._totals = {release: _Totals(project, release) for release in (version, against)}
        tested = sum(len(totals.frequent) for totals in self._totals.values())
        # Bonferroni's correction: this is the chance of any false claim in a list.
        self._error_rate = ERROR_RATE / max(tested, 1)

    def rises(self, besides: set[int]) -> Shifts:
        candidates = self._totals[self._version].frequent - besides
        return self._find(candidates, self._version, self._against)

    def falls(self) -> Shifts:
        return self._find(self._totals[self._against].frequent, self._against, self._version)

    def _find(self, candidates: set[int], more: str, fewer: str) -> Shifts:
        """Find the issues that are more frequent in the release `more`."""
        if not self._exposure.total(more) or not self._exposure.total(fewer):
            return Shifts({})
        suspects = self._suspects(candidates, more, fewer)
        if not suspects:
            return Shifts({})
        ids = suspects[:MAX_SUSPECTS]
        in_more, in_fewer = self._crashes(more, ids), self._crashes(fewer, ids)
        ratios = {}
        for issue_id, by_os in _crashes_by_os(ids).items():
            os_factor = self._exposure.os_factor(by_os)
            if os_factor is None:
                continue
            counts = {
                more: in_more[issue_id].at_least(self._exposure.by_day(more)),
                fewer: in_fewer[issue_id].at_most(self._exposure.by_day(fewer)),
            }
            for count in counts[self._version].values():
                count.sessions *= os_factor
            strata = Strata(counts[self._version], counts[self._against])
            bunch = bunch_size(strata, in_more[issue_id].unidentified_share)
            likelihood = Likelihood(strata, bunch)
            if self._is_proven(likelihood, is_rise=more == self._version):
                ratios[issue_id] = likelihood.estimate()
        return Shifts(ratios, is_complete=len(suspects) <= MAX_SUSPECTS)

    def _is_proven(self, likelihood: Likelihood, is_rise: bool) -> bool:
        if is_rise:
            return likelihood.is_above(1, self._error_rate) and likelihood.exceeds(MIN_CHANGE)
        return likelihood.is_below(1, self._error_rate) and not likelihood.exceeds(1 / MIN_CHANGE)

    def _suspects(self, candidates: set[int], more: str, fewer: str) -> list[int]:
        """Screen by a chi-square test that is laxer than the real one."""
        odds = self._exposure.total(more) / self._exposure.total(fewer)
        threshold = -log(self._error_rate)
        suspects = []
        ours, theirs = self._totals[more], self._totals[fewer]
        for issue_id in candidates:
            crashes, other_crashes = ours.certain[issue_id], theirs.at_most(issue_id)
            chi_square = (crashes - odds * other_crashes) ** 2 / (odds * (crashes + other_crashes))
            if crashes >= odds * MIN_CHANGE * other_crashes and chi_square >= threshold:
                suspects.append(issue_id)
        return sorted(suspects, key=lambda issue_id: (-ours.certain[issue_id], issue_id))

    def _crashes(self, release: str, ids: list[int]) -> dict[int, _Crashes]:
        found: dict[int, _Crashes] = defaultdict(_Crashes)
        rows = IssueReleaseDay.objects.filter(issue__in=ids, release=release)
        days = rows.values_list("issue", "day", "is_certain", "count")
        for issue_id, day, is_certain, count in days:
            if is_certain:
                found[issue_id].certain[day] = count
            else:
                found[issue_id].uncertain[day] = count
        known = installs.of_issues_in_release(self._project, release, ids, certain_only=True)
        for issue_id, its_installs in known.items():
            found[issue_id].installs = its_installs
        return found


def _crashes_by_os(ids: list[int]) -> dict[int, Counter[Os]]:
    found: dict[int, Counter[Os]] = {issue_id: Counter() for issue_id in ids}
    rows = IssueOs.objects.filter(issue__in=ids).values_list(
        "issue", "os_name", "os_version", "count"
    )
    for issue_id, name, version, count in rows:
        found[issue_id][name, version] += count
    return found
