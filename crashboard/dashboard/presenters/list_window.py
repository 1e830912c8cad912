"""How the issue list shows the releases and days that its counts are of."""

from dataclasses import dataclass
from datetime import date, timedelta
from math import ceil

from crashboard.dashboard.presenters.axes import day_and_month
from crashboard.search import dates, terms
from crashboard.search.terms import Term
from crashboard.search.window import Window
from crashboard.stats.trends import today

MAX_BARS = 30
MAX_NAMED_RELEASES = 3


@dataclass(frozen=True)
class SparkRange:
    """The days of a sparkline. In a long range, several share a bar."""

    first: date
    last: date

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def days_in_bar(self) -> int:
        return ceil(self.days / MAX_BARS)

    @property
    def bars(self) -> int:
        return ceil(self.days / self.days_in_bar)

    def bar_of(self, day: date) -> int:
        """The oldest bar is the one that may have fewer days."""
        return self.bars - 1 - (self.last - day).days // self.days_in_bar

    @property
    def label(self) -> str:
        if self.last == today():
            return f"Last {self.days:,} days" if self.days > 1 else "Today"
        end = day_and_month(self.last)
        return f"{self.days:,} days to {end}" if self.days > 1 else end


def spark_range(window: Window) -> SparkRange:
    last = min(window.until or today(), today())
    first = window.since or last - timedelta(MAX_BARS - 1)
    return SparkRange(min(first, last), last)


def described(window: Window) -> str:
    """Return what follows "crashes", such as "in release 2.1, from 1 Dec 2026 (UTC)"."""
    period = dates.described(window.since, window.until)
    if window.since and window.since == window.until:
        period = f"on {period}"
    return ", ".join(filter(None, [_in_releases(window.releases or []), period]))


def _in_releases(names: list[str]) -> str:
    if len(names) > MAX_NAMED_RELEASES:
        return f"in {len(names):,} releases between {names[0]} and {names[-1]}"
    if len(names) > 1:
        return f"in releases {', '.join(names[:-1])} and {names[-1]}"
    return f"in release {names[0]}" if names else ""


def by_release(query: list[Term]) -> str:
    """Counts do not follow `app_version:`. Return the same search with `release:`, if it helps."""
    asked = {term.key for term in query if not term.negated}
    if "app_version" not in asked or "release" in asked:
        return ""
    renamed = []
    for term in query:
        is_version = term.key == "app_version" and not term.negated
        renamed.append(term._replace(key="release") if is_version else term)
    return terms.join(renamed)
