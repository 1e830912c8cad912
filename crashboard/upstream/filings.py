"""Recording the reports that were filed upstream, and spotting crashes after their fix."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction

from crashboard.upstream.forms import FilingForm
from crashboard.upstream.models import Filing
from ingest.issues import triage
from ingest.models import Activity, Issue, IssueOs
from ingest.versions import version_key


@dataclass(frozen=True, slots=True)
class PastFix:
    filing: Filing
    #: The OS versions that crash although they should have the fix, oldest first.
    os_versions: list[IssueOs]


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
    _log(filing, "removed", actor)


def _past_fixes(issue_ids: Sequence[int]) -> list[PastFix]:
    filings = Filing.objects.filter(issue__in=issue_ids).exclude(fixed_in_version="")
    rows = IssueOs.objects.filter(issue__in=[filing.issue_id for filing in filings], count__gt=0)
    os_versions = sorted(rows, key=lambda os_version: version_key(os_version.os_version))
    found = []
    for filing in filings:
        own = (os_version for os_version in os_versions if os_version.issue_id == filing.issue_id)
        if late := [s for s in own if filing.covers(s.os_name, s.os_version, s.beta)]:
            found.append(PastFix(filing, late))
    return found


def _log(filing: Filing, change: str, actor: triage.Actor) -> None:
    triage.log(filing.issue, Activity.Kind.FILED, actor, f"{filing.reference} ({change})")
