"""Recording which commits a build was made from, and choosing the one that its links use."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from django.db import transaction
from django.db.models import Q, QuerySet

from symbols.base.commit_ids import MIN_LENGTH, is_listed
from symbols.base.text import storable
from symbols.binaries import ids
from symbols.models import EVERY_PROJECT, Build, BuildCommit, BuildFile

#: A library that never changes is uploaded with every commit, and only the first is linked to.
MAX_COMMITS = 10


def commits_for(project_id: int) -> QuerySet[BuildCommit]:
    """List the commits that count for a project: its own first, which are of its repository."""
    rows = BuildCommit.objects.filter(Q(project_id=project_id) | Q(project_id=EVERY_PROJECT))
    return rows.order_by("-project_id", "since", "id")


def commits_named(text: str) -> QuerySet[BuildCommit]:
    """Find a commit by all its digits, or by enough of them."""
    start = storable(text).strip().lower()
    rows = BuildCommit.objects.filter(commit__startswith=start)
    return rows if len(start) >= MIN_LENGTH else rows.none()


def linked_commits(project_id: int, build_ids: Iterable[str]) -> dict[str, str]:
    """Return the commit of each build that has one. An id may be short, as in a crash.

    It is the first that the build was uploaded with. The stored lines came with that one, while
    a later commit may have moved them: a Mach-O file keeps its UUID when only comments change.
    """
    wanted = {build_id: ids.short_id(build_id) for build_id in build_ids}
    rows = commits_for(project_id).filter(build__short_id__in=wanted.values())
    first_commits: dict[str, str] = {}
    for build_id, commit in rows.values_list("build__build_id", "commit"):
        first_commits.setdefault(build_id, commit)
    if not first_commits:
        return {}
    sharing = defaultdict(list)
    files = BuildFile.objects.filter(build__short_id__in=wanted.values())
    for build_id, kind in files.values_list("build__build_id", "kind"):
        sharing[ids.short_id(build_id)].append((build_id, kind, build_id))
    linked: dict[str, str] = {}
    for build_id, short_id in wanted.items():
        for stored_id in ids.files_of(build_id, sharing[short_id]):
            if stored_id in first_commits:
                linked.setdefault(build_id, first_commits[stored_id])
    return linked


@transaction.atomic
def add_commit(build: Build, commit: str, since: datetime, project_id: int = EVERY_PROJECT) -> None:
    """A commit that the build has already keeps its place, and gains any digits that it lacked."""
    Build.objects.select_for_update().filter(pk=build.pk).first()
    rows = list(BuildCommit.objects.filter(build=build, project_id=project_id))
    if is_listed(commit, [row.commit for row in rows]):
        return
    for row in rows:
        if commit.startswith(row.commit):
            row.commit = commit
            row.save(update_fields=["commit"])
            return
    if len(rows) >= MAX_COMMITS:
        rows[-1].delete()
    BuildCommit.objects.create(build=build, commit=commit, since=since, project_id=project_id)


def remove_commits(commits: QuerySet[BuildCommit]) -> int:
    """Take commits off their builds, and return the number of those builds."""
    builds = commits.values("build").distinct().count()
    commits.delete()
    return builds
