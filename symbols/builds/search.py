"""The search of the Builds page and route."""

import re
import uuid

from django.db.models import Exists, F, OuterRef, Prefetch, Q, QuerySet

from symbols.base.text import storable
from symbols.base.version_names import normalise
from symbols.binaries.ids import SHORT_LENGTH, short_id
from symbols.builds.commits import commits_for, commits_named
from symbols.builds.versions import versions_for
from symbols.lookup.build_names import DEBUG_SUFFIX
from symbols.models import Build, BuildCommit, BuildName, BuildVersion, SourceSet

MAX_WORDS = 10
#: What reports and tools put around an id or a name.
_OPENING, _CLOSING = "<([{\"'`", ">)]}\"'`,;:"
# 4c4c444b-5555-3144-a168-c432c8f3b887     47866357fc3cd1debe192e77b574784949c9ef99
_WHOLE_ID = re.compile(r"\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,128})\b")
# /users/me/ios devicesupport/     ~/build/     c:\build\
_ABSOLUTE_PATH = re.compile(r"[\"']?(?:~?/|[a-z]:\\)")
# The folders of "lib/arm64/libink.so", "c:\out\libink.so" and "base.apk!libink.so"
_FOLDERS = re.compile(r".*[/\\!](?=[^/\\])", re.DOTALL)
# The ends of "ink.app.dsym.zip", "ink.framework/" and "ink.dsym/contents/resources/dwarf/"
_BUNDLE_END = re.compile(
    r"(?:\.(?:app|appex|bundle|dsym|framework|xcframework|zip))+"
    r"(?:/contents(?:/resources(?:/dwarf)?)?)?/?$"
)


def search_builds(query: str, project_id: int | None = None) -> QuerySet[Build]:
    """Find builds by words: part of a name or app version, an arch, or an id's or commit's start.

    A whole id finds its build whatever stands around it, so a report's line can be pasted.
    For a project, the builds list only the versions and commits that count for it.
    """
    query = storable(query).lower().strip()
    versions = versions_for(project_id) if project_id else BuildVersion.objects.all()
    commits = commits_for(project_id) if project_id else BuildCommit.objects.all()
    builds = Build.objects.prefetch_related(
        "files", Prefetch("versions", versions), Prefetch("commits", commits)
    )
    builds = _with_has_sources(builds)
    whole_ids = [text.replace("-", "") for text in _WHOLE_ID.findall(query)[:MAX_WORDS]]
    if whole_ids:
        for by_id in (Q(build_id__in=whole_ids), Q(short_id__in=_short_ids(whole_ids))):
            if builds.filter(by_id).exists():
                return builds.filter(by_id)
    if _ABSOLUTE_PATH.match(query):  # its folders may hold spaces
        query = _binary_name(_unwrapped(query)) or query
    for word in query.split()[:MAX_WORDS]:
        builds = builds.filter(_matches(word))
    return builds


def _with_has_sources(builds: QuerySet[Build]) -> QuerySet[Build]:
    either_id_is_short = Q(build_id=F("short_id")) | Q(short_id=OuterRef("build_id"))
    sets = SourceSet.objects.filter(
        Q(build_id=OuterRef("build_id")) | either_id_is_short, short_id=OuterRef("short_id")
    )
    # It takes the place of the cached property.
    return builds.annotate(has_sources=Exists(sets))  # type: ignore[no-redef]


def _short_ids(whole_ids: list[str]) -> list[str]:
    """An id may be an ELF file's debug id, which has its bytes reordered and may end in an age."""
    found = []
    for whole_id in whole_ids:
        found.append(short_id(whole_id))
        if len(whole_id) in (SHORT_LENGTH, SHORT_LENGTH + 1):
            found.append(uuid.UUID(short_id(whole_id)).bytes_le.hex())
    return found


def _matches(word: str) -> Q:
    bare = _unwrapped(word)
    names = "|".join(re.escape(name) for name in (word, _binary_name(bare) or bare))
    named = BuildName.objects.filter(key__regex=f"^name:.*({names})")
    condition = Q(pk__in=named.values("build")) | Q(arch=bare)
    condition |= Q(build_id__startswith=bare.replace("-", "") or bare)
    condition |= Q(pk__in=commits_named(bare).values("build"))
    if word[0].isalnum():
        shipped = BuildVersion.objects.filter(version__icontains=normalise(word))
        condition |= Q(pk__in=shipped.values("build"))
    return condition


def _unwrapped(text: str) -> str:
    return text.lstrip(_OPENING).rstrip(_CLOSING) or text


def _binary_name(path: str) -> str:
    """Return the name that the build in this file or bundle is known by."""
    path = _BUNDLE_END.sub("", path)
    folders = _FOLDERS.match(path)
    return DEBUG_SUFFIX.sub("", path[folders.end() :] if folders else path)
