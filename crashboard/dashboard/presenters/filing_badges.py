"""The badges that sum up an issue's filings."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from crashboard.upstream.models import Filing

MAX_BADGES = 3
#: Reports that still await a fix come first, so that a fixed one never stands for them.
_ORDER = [Filing.State.CONFIRMED, Filing.State.FILED, Filing.State.FIXED, Filing.State.DECLINED]


@dataclass(frozen=True, slots=True)
class FilingBadge:
    text: str
    title: str
    is_fixed: bool = False


def filing_badges(filings: Iterable[Filing]) -> list[FilingBadge]:
    """Return one badge for each distinct outcome."""
    by_outcome = defaultdict(list)
    for filing in sorted(filings, key=lambda filing: _ORDER.index(Filing.State(filing.state))):
        by_outcome[_outcome(filing)].append(filing)
    badges = []
    for outcome, alike in by_outcome.items():
        labels = ", ".join(dict.fromkeys(filing.label for filing in alike))
        badges.append(FilingBadge(outcome, labels, alike[0].state == Filing.State.FIXED))
    if len(badges) <= MAX_BADGES:
        return badges
    shown, rest = badges[: MAX_BADGES - 1], badges[MAX_BADGES - 1 :]
    title = "\n".join(f"{badge.text}: {badge.title}" for badge in rest)
    return [*shown, FilingBadge(f"{len(rest)} more upstream", title)]


def _outcome(filing: Filing) -> str:
    state = f"{filing.get_state_display()} upstream"
    if not filing.fixed_in:
        return state
    joint = " in" if filing.state == Filing.State.FIXED else ", fix in"
    return f"{state}{joint} {filing.fixed_in}"
