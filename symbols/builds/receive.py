"""The installation's builds: receiving, finding and deleting them."""

import hashlib
import re
from collections.abc import Iterable
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet

from symbols.base import storage
from symbols.base.text import storable
from symbols.builds import index_cache, orphans
from symbols.lookup.build_names import base_name
from symbols.lookup.image import Image
from symbols.models import Build, BuildFile, BuildName, BuildUpload, Revision


class TooLargeError(Exception):
    pass


class EmptyError(Exception):
    pass


def build_too_large() -> TooLargeError:
    return TooLargeError(
        "The file has more bytes than CRASHBOARD_MAX_BUILD_BYTES "
        f"({settings.CRASHBOARD_MAX_BUILD_BYTES:,}). "
        "Send its binaries one by one, or raise the limit."
    )


def receive_build(chunks: Iterable[bytes], name: str, app_version: str = "") -> BuildUpload:
    """Store a binary or an archive for the indexer. Raises OutageError if the storage is down."""
    digest, size = hashlib.sha256(), 0
    with storage.scratch() as folder:
        with (folder / "upload").open("wb") as file:
            for chunk in chunks:
                size += len(chunk)
                if size > settings.CRASHBOARD_MAX_BUILD_BYTES:
                    raise build_too_large()
                digest.update(chunk)
                file.write(chunk)
        if not size:
            raise EmptyError("The file is empty. Send a binary, or an archive that holds some.")
        stored = orphans.save(folder / "upload", "uploads")
    return BuildUpload.objects.create(
        name=base_name(storable(name)),
        file=stored,
        size=size,
        sha256=digest.hexdigest(),
        app_version=storable(app_version).strip()[:255],
    )


def search_builds(query: str) -> QuerySet[Build]:
    """Find builds by words: part of a name or app version, an architecture, or an id's start."""
    builds = Build.objects.prefetch_related("files")
    for word in storable(query).lower().split()[:10]:
        named = BuildName.objects.filter(key__regex=f"^name:.*{re.escape(word)}")
        wanted = Q(pk__in=named.values("build")) | Q(arch=word)
        wanted |= Q(build_id__startswith=word.replace("-", "") or word)
        if word[0].isalnum():  # the versions are searched as JSON text, punctuation and all
            wanted |= Q(app_versions__icontains=word)
        builds = builds.filter(wanted)
    return builds


def delete_build(build: Build) -> None:
    """Remove a build and its files. Crashes that it had named will be resolved again."""
    with transaction.atomic():
        if not Build.objects.select_for_update().filter(pk=build.pk).first():
            return
        for file in BuildFile.objects.filter(build=build):
            remove_from_storage(file)
            transaction.on_commit(partial(index_cache.discard, file.sha256))
        bump_revisions(build)
        build.delete()


def remove_from_storage(file: BuildFile) -> None:
    orphans.discard(str(file.file), str(file.index))


def bump_revisions(build: Build) -> None:
    """Mark all that was resolved with or without a build as stale, in the same transaction."""
    keys = sorted(
        [build.build_id, *BuildName.objects.filter(build=build).values_list("key", flat=True)]
    )
    for key in keys:  # in one order, so that two indexers cannot deadlock
        Revision.objects.get_or_create(key=key)
        Revision.objects.filter(key=key).update(number=F("number") + 1)


def has_upload(sha256: str) -> bool:
    """Tell whether sending a file again would add nothing, because all its builds are stored."""
    if BuildFile.objects.filter(sha256=sha256).exists():
        return True
    upload = BuildUpload.objects.filter(sha256=sha256, status=BuildUpload.Status.PROCESSED).first()
    if upload is None:
        return False
    stored = BuildFile.objects.filter(sha256__in=upload.file_hashes)
    return stored.count() == len(upload.file_hashes)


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
        """Return the one app version that all of these builds that have any were uploaded with."""
        stored = {build_id for build_id in build_ids if self.revision(build_id)}
        for build_id in stored - self._versions.keys():
            builds = Build.objects.filter(build_id=build_id).values_list("app_versions", flat=True)
            self._versions[build_id] = {version for versions in builds for version in versions}
        known = [self._versions[build_id] for build_id in stored if self._versions[build_id]]
        shared = set.intersection(*known) if known else set()
        return shared.pop() if len(shared) == 1 else None
