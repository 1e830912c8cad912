"""The filters `os_version:` and `first_on:`."""

import re

from django.db.models import Exists, OuterRef, Q, QuerySet

from crashboard.search import comparisons
from crashboard.search.comparisons import Comparison
from crashboard.search.context import SearchContext, SearchError
from crashboard.search.values import like
from ingest.facts import OS_NAMES
from ingest.formats.fields.os_spellings import read_version, usual_version
from ingest.models import IssueBeta, IssueOs, Project
from ingest.versions import is_comparable, version_key

# "26.4", "iOS 26.4 beta", "Android unknown", "=iOS 26.4"
_OS_VERSION = re.compile(
    rf"(?P<exactly>=)?(?:(?P<name>{'|'.join(OS_NAMES)}) ?)?(?P<version>.*?)(?P<beta> ?beta)?",
    re.IGNORECASE | re.DOTALL,
)
# "iOS 26.5 beta 4"
_NUMBERED_BETA = re.compile(r"(?P<series>.*beta) ?(?P<number>[0-9]{1,2})", re.IGNORECASE)


def crashes_on(context: SearchContext, value: str) -> Q:
    series, number = split_beta_number(value)
    rows = issue_rows(context.project, series)
    if number is not None:
        same = {name: OuterRef(name) for name in ("issue", "os_name", "os_version")}
        rows = rows.filter(Exists(IssueBeta.objects.filter(beta_number=number, **same)))
    return Q(pk__in=rows.values("issue"))


def first_on(context: SearchContext, value: str) -> Q:
    series, number = split_beta_number(value)
    if number is not None:
        raise SearchError(f"first_on: counts the betas of a version as one. Search for “{series}”.")
    return Q(pk__in=issue_rows(context.project, value).filter(is_first=True).values("issue"))


def split_beta_number(value: str) -> tuple[str, int | None]:
    if comparisons.is_range(value):
        return value, None
    match = _NUMBERED_BETA.fullmatch(value)
    if match:
        return match["series"], int(match["number"])
    written = read_version(value)
    if written and written.beta_number:  # as in "26.5b4"
        return f"{written.name} {written.version} beta".strip(), written.beta_number
    return value, None


def issue_rows(project: Project, value: str) -> QuerySet[IssueOs]:
    """Return the issues' rows for the versions that a value means."""
    if comparisons.is_range(value):
        return project.systems.filter(
            *(_compared(project, each) for each in comparisons.read(value))
        )
    rows = _as_typed(project, value)
    respelled = _respelled(value)
    return rows | project.systems.filter(respelled) if respelled else rows


def _respelled(value: str) -> Q:
    """Select what a form would store for a spelling such as "API 34", "14.0" or "26.5 RC"."""
    written = read_version(value)
    if not written:
        return Q()
    found = Q()
    for name in [written.name] if written.name else dict.fromkeys(OS_NAMES.values()):
        found |= Q(os_name=name, os_version=usual_version(name, written.version))
    return found & Q(beta=True) if written.beta else found


def _as_typed(project: Project, value: str) -> QuerySet[IssueOs]:
    match = _OS_VERSION.fullmatch(value)
    assert match  # Every part is optional.
    name, beta = OS_NAMES.get((match["name"] or "").lower(), ""), bool(match["beta"])
    version, is_exact = match["version"], bool(match["exactly"])
    if not name and " " in version:
        name, version = _split_other_os(project, version)
    rows = project.systems.filter(os_version__in=_versions(project, version, is_exact))
    if name or (is_exact and version.lower() == "unknown"):
        rows = rows.filter(os_name=name)
    if beta or is_exact:
        rows = rows.filter(beta=beta)
    return rows


def _split_other_os(project: Project, label: str) -> tuple[str, str]:
    """Split "HarmonyOS 4.2" into name and version, if the project has seen that OS."""
    for name in project.days.values_list("os_name", flat=True).distinct():
        if name and label.lower().startswith(f"{name.lower()} "):
            return name, label[len(name) + 1 :]
    return "", label


def _versions(project: Project, version: str, is_exact: bool) -> set[str]:
    """List the exact versions that match, so that the issues' rows are read by index."""
    if version.lower() == "unknown":
        return {""}
    if is_exact:
        return {version}
    meant = like("os_version", version) | Q(os_version__startswith=f"{version}.")
    days = project.days.filter(meant) if version else project.days.all()
    return set(days.values_list("os_version", flat=True).distinct())


def _compared(project: Project, comparison: Comparison) -> Q:
    """Compare as many numbers as were given, since "26" means every 26.x and their betas."""
    written = read_version(comparison.bound)
    if not written or written.beta or not is_comparable(written.version):
        raise SearchError(
            f'OS versions are compared by number, as in >=26.4 or ">=Android 14"; '
            f"not with “{comparison.bound}”."
        )
    length = written.version.count(".") + 1
    bound = _first_numbers(written.version, length)
    known = project.days.exclude(os_version="").values_list("os_version", flat=True).distinct()
    meant = []
    for version in filter(is_comparable, known):
        if comparison.holds(_first_numbers(version, length), bound):
            meant.append(version)
    found = Q(os_version__in=meant)
    return found & Q(os_name=written.name) if written.name else found


def _first_numbers(version: str, length: int) -> tuple[int, ...]:
    return (*version_key(version).release, *[0] * length)[:length]
