"""Looking up stored builds, and the revisions that tell when a look-up has gone stale."""

from django.db.models import F

from symbols.binaries import ids
from symbols.builds import index_cache
from symbols.lookup.image import Image
from symbols.models import Build, BuildFile, BuildName, Revision


def bump_revisions(build: Build, *, is_upload: bool = False) -> None:
    """Mark all that was resolved with or without a build as stale, in the same transaction."""
    keys = sorted(
        [build.short_id, *BuildName.objects.filter(build=build).values_list("key", flat=True)]
    )
    for key in keys:  # in one order, so that two indexers cannot deadlock
        Revision.objects.get_or_create(key=key)
        Revision.objects.filter(key=key).update(number=F("number") + 1)
    if is_upload:
        Revision.objects.filter(key__in=keys).update(last_upload=F("number"))


class StoredCatalog:
    """The stored builds, as one batch or request sees them. Make a new one for the next."""

    def __init__(self) -> None:
        self._revisions: dict[str, int] = {}
        self._builds: dict[str, list[tuple[str, str]]] = {}
        self._files: dict[str, list[BuildFile]] = {}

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
            found = Build.objects.filter(pk__in=named)
            self._builds[key] = list(found.values_list("build_id", "arch"))
        return [build_id for build_id, its_arch in self._builds[key] if arch in (None, its_arch)]

    def image(self, build_id: str) -> Image | None:
        is_first_use = build_id not in self._files
        files = self._files_of(build_id)
        return index_cache.image(files, mark_used=is_first_use) if files else None

    def _files_of(self, build_id: str) -> list[BuildFile]:
        short_id = ids.short_id(build_id)
        if not self.revision(short_id):
            return []
        if build_id not in self._files:
            sharing = BuildFile.objects.filter(build__short_id=short_id).select_related("build")
            described = [(file.build.build_id, file.kind, file) for file in sharing]
            self._files[build_id] = ids.files_of(build_id, described)
        return self._files[build_id]
