"""Looking up stored builds, and the revisions that tell when a look-up has gone stale."""

from collections.abc import Iterable

from django.db.models import F, Q

from symbols.builds import index_cache
from symbols.lookup.image import Image
from symbols.models import Build, BuildFile, BuildName, Revision


def bump_revisions(build: Build) -> None:
    """Mark all that was resolved with or without a build as stale, in the same transaction."""
    keys = sorted(
        [build.build_id, *BuildName.objects.filter(build=build).values_list("key", flat=True)]
    )
    for key in keys:  # in one order, so that two indexers cannot deadlock
        Revision.objects.get_or_create(key=key)
        Revision.objects.filter(key=key).update(number=F("number") + 1)


class StoredCatalog:
    """The stored builds, as one batch or request sees them. Make a new one for the next."""

    def __init__(self) -> None:
        self._revisions: dict[str, int] = {}
        self._builds: dict[str, list[tuple[str, str]]] = {}
        self._files: dict[str, list[BuildFile]] = {}
        self._versions: dict[str, set[str]] = {}

    def revision(self, key: str) -> int:
        """Return how often what a key finds has changed: 0 if it never found anything.

        It is read before the key's builds. A build that arrives in between thus leaves the
        resolution marked as stale, and is never missed.
        """
        if key not in self._revisions:
            numbers = Revision.objects.filter(key=key).values_list("number", flat=True)
            self._revisions[key] = next(iter(numbers), 0)
        return self._revisions[key]

    def build_ids(self, key: str, arch: str | None = None) -> list[str]:
        if not self.revision(key):
            return []
        if key not in self._builds:
            named = BuildName.objects.filter(key=key).values("build")
            found = Build.objects.filter(Q(build_id=key) | Q(pk__in=named))
            self._builds[key] = list(found.values_list("build_id", "arch"))
        return [build_id for build_id, its_arch in self._builds[key] if arch in (None, its_arch)]

    def image(self, build_id: str) -> Image | None:
        if not self.revision(build_id):
            return None
        if build_id not in self._files:
            self._files[build_id] = list(BuildFile.objects.filter(build__build_id=build_id))
        return index_cache.image(self._files[build_id]) if self._files[build_id] else None

    def app_version(self, build_ids: Iterable[str]) -> str | None:
        """Return the one app version that these builds share, ignoring builds that have none."""
        known = []
        for build_id in set(build_ids):
            if self.revision(build_id) and self._app_versions(build_id):
                known.append(self._app_versions(build_id))
        shared = set.intersection(*known) if known else set()
        return shared.pop() if len(shared) == 1 else None

    def _app_versions(self, build_id: str) -> set[str]:
        if build_id not in self._versions:
            builds = Build.objects.filter(build_id=build_id).values_list("app_versions", flat=True)
            self._versions[build_id] = set(builds.first() or [])
        return self._versions[build_id]
