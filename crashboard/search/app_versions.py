"""Which of a project's releases, or of its app versions as they were sent, a value means."""

import re
from collections.abc import Collection

from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from django.db.models.lookups import Regex

from crashboard.search import comparisons, values
from crashboard.search.comparisons import Comparison
from crashboard.search.context import SearchContext, SearchError
from ingest.models import Environment, Project
from ingest.releases.order import names_for
from ingest.versions import is_comparable, is_plain, is_undotted, normalise, release_of, version_key

# "2.1" and "2.1.0", but not "2.1-staging"
_ONLY_NUMBERS = re.compile(r"[0-9]+(?:\.[0-9]+)*")


def releases(context: SearchContext, value: str) -> list[str]:
    """Return releases, oldest first. One that has the value for its name is all that is meant."""
    known = [release.version for release in context.releases]
    if value in known:
        return [value]
    if value.lower() == "latest":
        # Words sort last, so one "dev" build would be the latest for ever.
        return (list(filter(is_comparable, known)) or known)[-1:]
    if comparisons.is_range(value):
        limits = comparisons.read(value)
        return _in_range(known, [each._replace(bound=release_of(each.bound)) for each in limits])
    name = names_for(value.removeprefix("="))[-1]
    return _named(known, name) or [each for each in known if _is_same_number(each, name)]


def spellings(project: Project, value: str) -> list[str]:
    """Return app versions. Unlike a release, "2.1" is not "2.1 (212)"."""
    known = list(project.facets.filter(key="app_version").values_list("value", flat=True))
    if named := _named(known, value) or _named(known, value.removeprefix("=")):
        return named
    return _in_range(known, comparisons.read(value)) if comparisons.is_range(value) else []


def ambiguous_environments(releases: Collection[str]) -> QuerySet[Environment]:
    """Return the facts that have one of these releases among their candidates."""
    pattern = "|".join(re.escape(text) for each in releases for text in values.in_json(each))
    ambiguous = Environment.objects.filter(app_version="").exclude(candidates=[])
    return ambiguous.filter(Regex(Cast("candidates", TextField()), pattern))


def _named(known: list[str], value: str) -> list[str]:
    """Match as `values.like` does, with or without a "v" in front."""
    return [
        version
        for version in known
        if _is_like(version, value) or _is_like(normalise(version), normalise(value))
    ]


def _is_like(version: str, value: str) -> bool:
    if value.endswith("*"):
        return version.lower().startswith(value[:-1].lower())
    return version.lower() == value.lower()


def _is_same_number(one: str, other: str) -> bool:
    are_numbers = _ONLY_NUMBERS.fullmatch(one) and _ONLY_NUMBERS.fullmatch(other)
    return bool(are_numbers) and version_key(one) == version_key(other)


def _in_range(known: list[str], limits: list[Comparison]) -> list[str]:
    for limit in limits:
        if not is_plain(limit.bound):
            raise SearchError(
                f'Versions are compared by number, as in >=2.0 or "<2.1 beta 2"; '
                f"not with “{limit.bound}”."
            )
    return [version for version in known if all(_meets(version, limit) for limit in limits)]


def _meets(version: str, limit: Comparison) -> bool:
    if not is_comparable(version) or is_undotted(version) != is_undotted(limit.bound):
        return False
    # "2.1 (212)" is not after "2.1", but it is after "2.1 (200)".
    if release_of(limit.bound) == normalise(limit.bound):
        version = release_of(version)
    return limit.holds(version_key(version), version_key(limit.bound))
