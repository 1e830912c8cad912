"""Recording the reports that were filed upstream, and spotting crashes after their fix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction

from crashboard.upstream.filing_homes import update_copies
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.models import Filing
from ingest.counts.os_versions import crashes_by_os
from ingest.issues import triage
from ingest.models import Activity, Issue
from ingest.versions import version_key


@dataclass(frozen=True, slots=True)
class LateCrashes:
    os_name: str
    #: With its beta, as in "26.5 beta 4".
    os_version: str
    count: int

    @property
    def label(self) -> str:
        return f"{self.os_name} {self.os_version}"


@dataclass(frozen=True, slots=True)
class PastFix:
    filing: Filing
    #: The OS versions that crash although they should have the fix, oldest first.
    os_versions: list[LateCrashes]


def past_fix(issue: Issue) -> list[PastFix]:
    """Return the filings whose "fixed in" the issue's crashes contradict."""
    return _past_fixes([issue.pk])


def past_fix_ids(issues: Iterable[Issue]) -> set[int]:
    issue_ids = [issue.pk for issue in issues]
    return {found.filing.issue_id for found in _past_fixes(issue_ids)}


@transaction.atomic
def save_filing(form: FilingForm, actor: triage.Actor) -> Filing:
    """Save a valid form, and note what changed in the issue's history."""
    changed = {"reference"} if form.instance.pk is None else set(form.changed_data)
    if changed:
        form.instance.copied_from = None
    filing = form.save()
    update_copies(filing.issue)
    if changed & {"reference", "state"}:
        _log(filing, filing.state, actor)
    elif changed == {"workaround"}:
        _log(filing, "workaround changed", actor)
    elif changed:
        _log(
            filing, f"fixed in {filing.fixed_in}" if filing.fixed_in else "no fixed version", actor
        )
    return filing


@transaction.atomic
def remove_filing(filing: Filing, actor: triage.Actor) -> None:
    filing.delete()
    update_copies(filing.issue)
    _log(filing, "removed", actor)


def _past_fixes(issue_ids: Sequence[int]) -> list[PastFix]:
    filings = Filing.objects.filter(issue__in=issue_ids).exclude(fixed_in_os="")
    counts = crashes_by_os({filing.issue_id for filing in filings})
    found = []
    for filing in filings:
        own = counts[filing.issue_id]
        late = [os for os in own if filing.covers(os.name, os.version, os.beta, os.beta_number)]
        late.sort(key=lambda os: version_key(os.number_label))
        if late:
            crashes = [LateCrashes(os.name, os.number_label, own[os]) for os in late]
            found.append(PastFix(filing, crashes))
    return found


def _log(filing: Filing, change: str, actor: triage.Actor) -> None:
    triage.log(filing.home, Activity.Kind.FILED, actor, f"{filing.reference} ({change})")
