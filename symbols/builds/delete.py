"""Deleting a build with its files."""

from functools import partial

from django.db import transaction

from symbols.builds import index_cache, orphans
from symbols.builds.catalog import bump_revisions
from symbols.builds.versions import remove_versions
from symbols.models import Build, BuildFile
from symbols.sources.delete import delete_with_build


def delete_build(build: Build) -> None:
    """Remove a build with its files and sources. Crashes that it had named are resolved again."""
    with transaction.atomic():
        if not Build.objects.select_for_update().filter(pk=build.pk).first():
            return
        for file in BuildFile.objects.filter(build=build):
            remove_from_storage(file)
            transaction.on_commit(partial(index_cache.discard, file.sha256))
        bump_revisions(build)
        remove_versions(build.versions.all())
        build.delete()
    delete_with_build(build)


def remove_from_storage(file: BuildFile) -> None:
    orphans.delete_on_commit(str(file.file), str(file.index))
