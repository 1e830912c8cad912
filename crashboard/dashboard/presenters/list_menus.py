"""The tabs and menus above the issue list. Each choice is the search that it leads to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import QuerySet, Sum

from crashboard.devices.labels import is_in_name
from crashboard.devices.names import device_names
from crashboard.display import kinds
from crashboard.search import terms
from crashboard.search.issues import status_of
from crashboard.search.terms import Term
from crashboard.stats.issue_facets import TITLES
from crashboard.upstream.models import Filing
from ingest.models import Issue, Project, ProjectRelease
from ingest.releases.order import releases_of
from ingest.versions import VersionKey, version_key

MAX_CHOICES = 15
MAX_VERSIONS = 60
_MARKS = {
    Term("is", "new"): "New",
    Term("is", "regressed"): "Regressed",
    Term("is", "beta"): "Beta only",
    Term("is", "emulator"): "Emulator only",
    Term("is", "provisional"): "Waiting for symbols",
    Term("assignee", "me"): "Assigned to me",
    Term("is", "unassigned"): "Unassigned",
}
_PERIODS = {
    Term("since", "today"): "Today",
    **{Term("since", f"{days}d"): f"Last {days} days" for days in (7, 14, 30, 90)},
}
_UPSTREAM = {
    Term("upstream", "none"): "Not filed",
    **{Term("upstream", state): str(label) for state, label in Filing.State.choices},
    Term("is", "past-fix"): "Crashes after its fix",
}


@dataclass(frozen=True)
class Choice:
    label: str
    query: str
    is_active: bool
    count: int | None = None
    #: What is stored of a device whose label is its name.
    identifier: str = ""


@dataclass(frozen=True)
class Menu:
    title: str
    choices: list[Choice]
    #: Its filter, and how many more values the project has than it offers.
    key: str = ""
    left_out: int = 0

    @property
    def active(self) -> list[Choice]:
        return [choice for choice in self.choices if choice.is_active]


def tabs(current: list[Term], counts: Mapping[str, int]) -> list[Choice]:
    statuses = set(filter(None, map(status_of, current)))
    rest = [term for term in current if not status_of(term)]
    choices = []
    for status, label in Issue.Status.choices:
        query = terms.join([Term("is", status), *rest])
        choices.append(Choice(str(label), query, statuses == {status}, counts.get(status, 0)))
    return [*choices, Choice("All", terms.join(rest), not statuses, sum(counts.values()))]


def menus(project: Project, current: list[Term]) -> list[Menu]:
    """Offer the project's commonest values, each with its number of crashes."""
    found = [Menu("State", [_toggle(current, term, label) for term, label in _MARKS.items()])]
    found.append(_kind_menu(project, current))
    found += [_value_menu(project, current, key) for key in ("os", "os_version")]
    found += [_release_menu(project, current), _date_menu(current)]
    found.append(_device_menu(project, current))
    found += [_value_menu(project, current, key) for key in ("signal", "tag")]
    found.append(Menu("Upstream", [_toggle(current, t, label) for t, label in _UPSTREAM.items()]))
    return [menu for menu in found if menu.choices]


def _toggle(current: list[Term], term: Term, label: str, count: int | None = None) -> Choice:
    rest = [other for other in current if str(other).lower() != str(term).lower()]
    is_active = len(rest) < len(current)
    return Choice(label, terms.join(rest if is_active else [*rest, term]), is_active, count)


def _kind_menu(project: Project, current: list[Term]) -> Menu:
    """Offer nothing where every issue is of one kind."""
    counts = dict(project.issues.live().values_list("kind").annotate(Sum("count")))
    choices = []
    for kind, label in kinds.LABELS.items():
        if kind in counts:
            choices.append(_toggle(current, Term("kind", kind), label, counts[kind]))
    return Menu("Kind", choices if len(choices) > 1 else [])


def _release_menu(project: Project, current: list[Term]) -> Menu:
    """Offer the newest: they are the rarest, and the ones that people come to look for."""
    rows = ProjectRelease.objects.filter(project=project)
    counts = dict(rows.values_list("release").annotate(Sum("count")))
    names = [each.version for each in reversed(releases_of(project)) if each.version in counts]
    offered = names[:MAX_CHOICES]
    choices = [_toggle(current, Term("release", name), name, counts[name]) for name in offered]
    return Menu("Release", choices, "release", len(names) - len(offered))


def _date_menu(current: list[Term]) -> Menu:
    """A period takes the place of the dates in the search."""
    choices = []
    for term, label in _PERIODS.items():
        rest = [other for other in current if other == term or not _is_date(other)]
        choices.append(_toggle(rest, term, label))
    return Menu("Date", choices)


def _is_date(term: Term) -> bool:
    return term.key in {"since", "until"} and not term.negated


def _value_menu(project: Project, current: list[Term], key: str) -> Menu:
    rows = _commonest_first(project, key)
    limit = MAX_VERSIONS if key == "os_version" else MAX_CHOICES
    offered = list(rows[:limit])
    if key == "os_version":
        offered.sort(key=lambda row: _os_order(row[0]), reverse=True)
    choices = [_toggle(current, Term(key, value), value, count) for value, count in offered]
    left_out = rows.count() - limit if len(offered) == limit else 0
    return Menu(TITLES.get(key, key.title()), choices, key, left_out)


def _device_menu(project: Project, current: list[Term]) -> Menu:
    menu = _value_menu(project, current, "device")
    names = device_names([choice.label for choice in menu.choices], project.pk)
    choices = []
    for choice in menu.choices:
        name = names[choice.label]
        identifier = "" if is_in_name(choice.label, name) else choice.label
        choices.append(replace(choice, label=name, identifier=identifier))
    return replace(menu, choices=choices)


def _commonest_first(project: Project, key: str) -> QuerySet[Any, tuple[str, int]]:
    if key == "signal":
        signals = project.issues.live().exclude(signal="").values_list("signal")
        return signals.annotate(n=Sum("count")).order_by("-n", "signal")
    return project.facets.filter(key=key).order_by("-count", "value").values_list("value", "count")


def _os_order(label: str) -> tuple[str, VersionKey]:
    name, _, version = label.rpartition(" ")
    return name, version_key(version)
