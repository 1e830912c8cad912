"""The crashes that a page's address selects, and one page of a list of them."""

from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet
from django.http import QueryDict
from django.utils.functional import lazy

from crashboard.dashboard.forms.common import first_error
from crashboard.dashboard.forms.crash_filter import CrashFilterForm
from crashboard.devices.names import DeviceNames
from crashboard.search.context import SearchError
from crashboard.search.crashes import matching_crashes
from crashboard.search.terms import Term
from crashboard.stats.os_versions import OsVersion
from ingest.issues import crash_paging
from ingest.models import Crash, Issue, IssueDay, Project

PAGE_SIZE = 50


@dataclass(frozen=True)
class Selection:
    crashes: QuerySet[Crash]
    #: The filter in words. Empty if every crash is selected.
    filters: list[str] = field(default_factory=list)
    #: Carries the filter to another page.
    query_string: str = ""
    #: The last crash of the list's previous page.
    after: int | None = None
    error: str = ""
    #: Names the device of the filter, and with the same query those of the page.
    device_names: DeviceNames | None = None


def of_issue(issue: Issue, params: QueryDict) -> Selection:
    form = CrashFilterForm(params)
    if not form.is_valid():
        return Selection(issue.crashes.none(), error=first_error(form))
    try:
        matches, terms = matching_crashes(issue, form.cleaned_data["q"])
    except SearchError as error:
        return Selection(issue.crashes.none(), error=str(error))
    crashes = form.narrow(issue.project, issue.crashes.filter(matches))
    return _selection(issue.project, crashes, form, terms)


def of_project(project: Project, params: QueryDict) -> Selection | None:
    """Select from every issue, if the address gives a range of days."""
    form = CrashFilterForm(params)
    if not form.is_valid():
        return Selection(Crash.objects.none(), error=first_error(form))
    since, until = form.cleaned_data["since"], form.cleaned_data["until"]
    if not (since and until):
        return None
    # Crashes are indexed by issue and time, so the issues come first.
    days = IssueDay.objects.filter(issue__in=project.issues.values("pk"), day__range=(since, until))
    if form.os_version:
        days = days.filter(form.os_version.matches())
    crashes = form.narrow(project, Crash.objects.filter(issue__in=days.values("issue")))
    return _selection(project, crashes, form, [])


def _selection(
    project: Project, crashes: QuerySet[Crash], form: CrashFilterForm, terms: list[Term]
) -> Selection:
    device, after = form.cleaned_data["device"], form.cleaned_data["after"]
    names = DeviceNames(project.pk, [device])
    filters = form.described()
    if device:
        filters.append(lazy(names.label, str)(device))
    filters += map(str, terms)
    return Selection(crashes, filters, form.query_string, after, device_names=names)


def table(project: Project, selection: Selection) -> dict[str, Any]:
    """Return the context of crash_table.html."""
    crashes = selection.crashes.order_by(*crash_paging.NEWEST_FIRST)
    last_shown = Crash.objects.filter(pk=selection.after).first() if selection.after else None
    if last_shown:
        crashes = crash_paging.older(crashes, last_shown)
    # The ids come from an index alone, however many crashes have to be sorted.
    ids = list(crashes.values_list("pk", flat=True)[: PAGE_SIZE + 1])
    shown = Crash.objects.filter(pk__in=ids[:PAGE_SIZE]).order_by(*crash_paging.NEWEST_FIRST)
    shown = shown.select_related("environment", "issue__project").defer("details")
    names = selection.device_names or DeviceNames(project.pk)
    names.expect(crash.environment.device for crash in shown)
    return {
        "selection": selection,
        "device_names": names,
        "crashes": [(crash, OsVersion.of(crash.environment)) for crash in shown],
        "more_after": ids[PAGE_SIZE - 1] if len(ids) > PAGE_SIZE else None,
        "is_first_page": not last_shown,
    }
