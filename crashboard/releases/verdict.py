"""Whether a release is worse than another, in words. docs/releases.md has the method."""

from dataclasses import dataclass, replace

from crashboard.display.wording import plural
from crashboard.releases.cells import cells_of, crashes_in_no_rate, reports_of
from crashboard.releases.rates import MIN_CRASHES, Cell, Outcome, Rates, identified_share
from crashboard.releases.ratios import CONFIDENCE, Ratio, write_ratio
from ingest.models import Project

_TRAIT_LABELS = {"environment": "environment", "os_name": "OS", "os_version": "OS version"}
#: A share of crashes or sessions below this is not worth a note.
_NOTEWORTHY = 0.05
#: With no more than this share of its expected crashes, a release may be missing reports.
_SUSPECT_SHARE = 0.1


@dataclass(frozen=True, slots=True)
class Side:
    version: str
    #: These two are all that the release has.
    sessions: int
    crashes: int
    #: The crashes that were compared, with each installation's counted once a day.
    counted: int


@dataclass(frozen=True, slots=True)
class Evidence:
    release: Side
    against: Side
    #: What `release.counted` would be at the other release's rates.
    expected: float
    #: "crashed sessions" from SDKs, or "crashes" beside posted sessions.
    unit: str
    #: What compared sessions have in common, such as ("day", "OS", "OS version").
    compared_by: tuple[str, ...]
    #: Those of the release that have no like in the other.
    left_out_sessions: int


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    reason: str
    #: None if there is no crash to go by, or the release's may be missing.
    ratio: Ratio | None = None
    #: None unless both releases have sessions.
    evidence: Evidence | None = None
    #: Sentences on what was discounted or is in doubt.
    notes: tuple[str, ...] = ()


def judge(project: Project, version: str, against: str | None) -> Verdict:
    if against is None:
        return Verdict(Outcome.UNKNOWN, f"There is no earlier release to compare {version} with.")
    if against == version:
        return Verdict(Outcome.UNKNOWN, f"{version} cannot be compared with itself.")
    ours, theirs = cells_of(project, version), cells_of(project, against)
    if not ours or not theirs:
        lacking = f"{against if ours else version} has no sessions"
        if not ours and not theirs:
            lacking = f"Neither {version} nor {against} has sessions"
        reason = f"{lacking}, and crashes alone cannot tell a worse release from a more used one."
        return Verdict(Outcome.UNKNOWN, reason)
    verdict = _weigh(version, against, ours, theirs, reports_of(project, version))
    if verdict.outcome in (Outcome.SAME, Outcome.BETTER) and _is_posted(ours):
        return _unknown_if_crashes_are_missed(project, verdict, ours)
    return verdict


def _unknown_if_crashes_are_missed(
    project: Project, verdict: Verdict, cells: list[Cell]
) -> Verdict:
    """Posted sessions look spotless if their crashes have no version, or another spelling."""
    evidence = verdict.evidence
    if not evidence or evidence.release.counted > _SUSPECT_SHARE * evidence.expected:
        return verdict
    uncovered = crashes_in_no_rate(project, {cell.day for cell in cells})
    if uncovered <= evidence.expected / 2:
        return verdict
    reason = (
        f"{evidence.release.version} has {_crashes(evidence.release.counted)}, but its days have "
        f"{uncovered:,} more that no posted count covers, which may be its own. "
        "Check that crashes have an app version, and that it is spelled as in the counts."
    )
    return replace(verdict, outcome=Outcome.UNKNOWN, reason=reason, ratio=None)


def _weigh(
    version: str, against: str, ours: list[Cell], theirs: list[Cell], reports: int
) -> Verdict:
    rates = Rates(ours, theirs, reports)
    evidence = Evidence(
        release=_side(version, ours, rates.compared.crashes),
        against=_side(against, theirs, rates.compared.baseline_crashes),
        expected=round(rates.expected, 1),
        unit="crashes" if _is_posted(ours) else "crashed sessions",
        compared_by=_compared_by(rates, ours),
        left_out_sessions=round(rates.left_out_sessions),
    )
    reason = _reason(rates, evidence)
    if rates.outcome is Outcome.UNKNOWN and _is_posted(ours) != _is_posted(theirs):
        reason = (
            f"Of {version} and {against}, one has posted sessions and the other an SDK's. "
            "The two are counted differently, so their rates cannot be compared."
        )
    notes = _notes(rates, evidence, ours, theirs)
    uncovered = reports - evidence.release.crashes
    if _is_posted(ours) and uncovered > _NOTEWORTHY * reports:
        notes.append(f"The posted sessions do not cover {_crashes(uncovered)} of {version}.")
    return Verdict(rates.outcome, reason, rates.ratio, evidence, tuple(notes))


def _side(version: str, cells: list[Cell], counted: float) -> Side:
    sessions, crashes = sum(cell.sessions for cell in cells), sum(cell.crashes for cell in cells)
    return Side(version, round(sessions), round(crashes), round(counted))


def _is_posted(cells: list[Cell]) -> bool:
    return sum(cell.sessions if cell.is_posted else -cell.sessions for cell in cells) > 0


def _compared_by(rates: Rates, cells: list[Cell]) -> tuple[str, ...]:
    labels = ["day"] if rates.strata.is_by_day else []
    for trait in rates.traits:
        if any(getattr(cell, trait) for cell in cells):
            labels.append(_TRAIT_LABELS[trait])
    return tuple(labels)


def _reason(rates: Rates, evidence: Evidence) -> str:
    version, against = evidence.release.version, evidence.against.version
    seen = _crashes(evidence.release.counted)
    counts = f"{seen} where {_rounded(evidence.expected)} would be expected"
    if rates.outcome is not Outcome.WORSE and rates.is_mostly_left_out:
        return (
            f"Most sessions of {version} are in an environment or on an OS "
            f"where {against} has none to compare them with."
        )
    if rates.outcome is Outcome.SAME and rates.expected < MIN_CRASHES:
        return f"{version} has had no crash in {rates.compared.sessions:,.0f} sessions."
    if rates.ratio is None or (rates.outcome is Outcome.UNKNOWN and rates.expected < MIN_CRASHES):
        return f"There is too little data to compare {version} with {against}: {counts}."
    claims = {
        Outcome.WORSE: f"{version} crashes more often than {against}",
        Outcome.BETTER: f"{version} crashes less often than {against}",
        Outcome.SAME: f"{version} shows no large rise in crashes over {against}",
        Outcome.UNKNOWN: f"It is not yet clear whether {version} is worse than {against}",
    }
    return f"{claims[rates.outcome]}: {counts}. {_interval(rates.ratio, against)}"


def _interval(ratio: Ratio, against: str) -> str:
    bounds = f"at least {write_ratio(ratio.low)}"
    if ratio.high is not None:
        bounds = f"{write_ratio(ratio.low)} to {write_ratio(ratio.high)}"
    return f"Its rate is {bounds} times that of {against}, with {CONFIDENCE:.0%} confidence."


def _notes_on_counts(side: Side, cells: list[Cell]) -> list[str]:
    notes = []
    repeated = round(sum(cell.repeated for cell in cells))
    if repeated > _NOTEWORTHY * side.crashes:
        notes.append(
            f"An installation counts once a day, which leaves out {_crashes(repeated)} "
            f"of {side.version}."
        )
    if uncertain := round(sum(cell.uncertain for cell in cells)):
        notes.append(
            f"The interval allows for {_crashes(uncertain)} that may belong to {side.version} "
            "or to another release."
        )
    return notes


def _notes(rates: Rates, evidence: Evidence, ours: list[Cell], theirs: list[Cell]) -> list[str]:
    notes = _notes_on_counts(evidence.release, ours) + _notes_on_counts(evidence.against, theirs)
    if rates.bunching > 1:
        notes.append(
            "The ratio differs from day to day, as it does with crash loops, "
            "so the interval is wider."
        )
    if identified_share(ours) < 0.5:
        notes.append(
            f"Most crashes of {evidence.release.version} name no installation, "
            "so a crash loop may pass for many crashes."
        )
    if evidence.left_out_sessions > _NOTEWORTHY * evidence.release.sessions:
        notes.append(
            f"{evidence.left_out_sessions:,} sessions of {evidence.release.version} are left out, "
            f"since {evidence.against.version} has none like them."
        )
    return notes


def _crashes(count: int) -> str:
    return plural(count, "crash", "crashes")


def _rounded(expected: float) -> str:
    return f"{expected:g}" if expected < MIN_CRASHES else f"{expected:,.0f}"
