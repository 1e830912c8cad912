"""Builds, the files that make them up, and the uploads that bring them."""

import uuid
from typing import Self

from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from symbols.base.jobs import Job
from symbols.binaries import ids
from symbols.binaries.contents import FileKind

#: In place of a project's id, for an upload that was not made for one project.
EVERY_PROJECT = 0


class Build(models.Model):
    """One linked binary for one architecture, however many files describe it, or an R8 mapping."""

    #: The GNU build id, or the UUID of a Mach-O file or a mapping, in lower-case hex.
    build_id = models.CharField(max_length=128, unique=True)
    #: See `symbols.binaries.ids`.
    short_id = models.CharField(max_length=32, default="", db_index=True)
    name = models.CharField(max_length=255)
    arch = models.CharField(max_length=16)
    #: The linker wrote no id, so `build_id` is a hash of the code and only the name can match.
    id_is_derived = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["-created_at", "-id"]

    def __str__(self) -> str:
        return f"{self.name} ({self.arch}, {self.build_id})"

    @cached_property
    def has_sources(self) -> bool:
        """Lists get it from `search_builds`, with no query for each build."""
        return SourceSet.objects.of_build(self.build_id).exists()

    # Lists should prefetch "versions", "commits" and "files" for these.

    @property
    def commit(self) -> str | None:
        return next(iter(self.commit_ids), None)

    @property
    def commit_ids(self) -> list[str]:
        return list(dict.fromkeys(row.commit for row in self.commits.all()))

    @property
    def app_versions(self) -> list[str]:
        return list(dict.fromkeys(row.version for row in self.versions.all()))

    @property
    def has_code(self) -> bool:
        return any(file.has_code for file in self.files.all())

    @property
    def has_symbols(self) -> bool:
        return any(file.has_symbols for file in self.files.all())

    @property
    def has_lines(self) -> bool:
        return any(file.has_lines for file in self.files.all())

    @property
    def has_unwind_data(self) -> bool:
        return any(file.has_unwind_data for file in self.files.all())

    @property
    def kinds(self) -> set[str]:
        return {file.kind for file in self.files.all()}

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files.all())


class BuildVersion(models.Model):
    """An app version that ships a build."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="versions", db_index=False)
    #: For these two, see `symbols.base.version_names`.
    version = models.CharField(max_length=100)
    release = models.CharField(max_length=100, db_index=True)
    #: When it was first uploaded as that version.
    since = models.DateTimeField()
    #: The project that the uploader's token was limited to. Two apps may share a library.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)

    class Meta:
        ordering = ["since", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["build", "version", "project_id"], name="buildversion_unique"
            )
        ]

    def __str__(self) -> str:
        return self.version


class BuildCommit(models.Model):
    """A commit that a build was made from. An unchanged library comes out of many."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="commits", db_index=False)
    #: See `symbols.base.commit_ids`.
    commit = models.CharField(max_length=64, db_index=True)
    #: When it was first uploaded with that commit.
    since = models.DateTimeField()
    #: See `BuildVersion.project_id`.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)

    class Meta:
        ordering = ["since", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["build", "commit", "project_id"], name="buildcommit_unique"
            )
        ]

    def __str__(self) -> str:
        return self.commit


class VersionEdit(models.Model):
    """A build has joined or left a release. The row goes once its crashes are queued to follow."""

    short_id = models.CharField(max_length=32)
    release = models.CharField(max_length=100)

    def __str__(self) -> str:
        return f"{self.release} of {self.short_id}"


class BuildFile(models.Model):
    """A binary, a debug file, a symbol file or a mapping. A fat file gives one per slice."""

    Kind = FileKind

    build = models.ForeignKey(Build, models.CASCADE, related_name="files")
    file = models.FileField(max_length=255)
    #: Its index, gzipped, so that only one machine has to build it.
    index = models.FileField(max_length=255)
    #: An older index in a machine's cache is out of date.
    index_version = models.PositiveSmallIntegerField(default=1)
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    #: Only a mapping can belong to several builds, since its id is not in its bytes.
    sha256 = models.CharField(max_length=64)
    kind = models.CharField(max_length=16, default=FileKind.BINARY.value)
    has_code = models.BooleanField(default=False)
    #: It names more functions than those that it exports.
    has_symbols = models.BooleanField(default=False)
    has_lines = models.BooleanField(default=False)
    has_unwind_data = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        #: The richest file first.
        ordering = ["-has_lines", "-has_symbols", "-has_code", "id"]
        constraints = [models.UniqueConstraint(fields=["sha256", "build"], name="buildfile_unique")]

    def __str__(self) -> str:
        return self.name


class Reindexing(Job):
    """A file whose index is from an earlier release, or unscanned. The row goes once it is done."""

    file = models.OneToOneField(BuildFile, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return f"Reindexing of file {self.pk}"


class BuildName(models.Model):
    """A name that a crash may know a build by: that of one of its files, or its SONAME."""

    build = models.ForeignKey(Build, models.CASCADE, related_name="names")
    #: As `symbols.lookup.build_names.lookup_key` gives it.
    key = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["key", "build"], name="buildname_unique")]

    def __str__(self) -> str:
        return self.key


class Revision(models.Model):
    """Counts the changes to what a lookup key finds, so that stale resolutions can be found."""

    key = models.CharField(max_length=255, primary_key=True)
    number = models.PositiveBigIntegerField(default=0)
    #: The number that the latest upload gave it. Deleting and reindexing raise only `number`.
    last_upload = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.key} #{self.number}"


class BuildUpload(Job):
    """A binary or an archive as it arrived, and what became of its contents."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    name = models.CharField(max_length=255, blank=True)
    #: Removed once its builds are stored.
    file = models.FileField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField(max_length=64, db_index=True)
    app_version = models.CharField(max_length=255, blank=True)
    commit = models.CharField(max_length=64, blank=True, default="")
    #: See `BuildVersion.project_id`.
    project_id = models.PositiveBigIntegerField(default=EVERY_PROJECT)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    #: [{"build_id", "name", "arch"}]
    builds = models.JSONField(default=list, blank=True)
    #: Its source bundles, as [{"build_id", "files", "set_id"}]: a count, and a `SourceSet`.
    sources = models.JSONField(default=list, blank=True)
    #: [{"name", "reason"}]
    skipped = models.JSONField(default=list, blank=True)
    #: The `BuildFile.sha256` of each binary in it.
    file_hashes = models.JSONField(default=list, blank=True)

    class Meta(Job.Meta):
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name or str(self.id)


class LooseFile(models.Model):
    """A file in the storage that may be an orphan. See `symbols.builds.orphans`."""

    name = models.CharField(max_length=255)
    noted_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class SourceText(models.Model):
    """The content of a source file, stored once however many builds were made from it."""

    #: Of the text in UTF-8.
    sha256 = models.CharField(max_length=64, primary_key=True)
    #: The text in UTF-8, compressed with zlib.
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.sha256


class SourceSetQuerySet(models.QuerySet["SourceSet"]):
    def of_build(self, build_id: str) -> Self:
        """Keep the sets that were sent under this id, or under its longer or shorter form."""
        sharing = self.filter(short_id=ids.short_id(build_id))
        if len(build_id) == ids.SHORT_LENGTH:
            return sharing
        return sharing.filter(build_id__in=[build_id, ids.short_id(build_id)])


class SourceSet(models.Model):
    """The source files of one build, from all the bundles that were sent for it."""

    #: No foreign key, because sources may arrive before their build.
    build_id = models.CharField(max_length=128, unique=True)
    short_id = models.CharField(max_length=32, db_index=True)
    updated_at = models.DateTimeField(default=timezone.now)

    objects = SourceSetQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Sources of {self.build_id}"


class SourceFile(models.Model):
    source_set = models.ForeignKey(SourceSet, models.CASCADE, related_name="files", db_index=False)
    #: As the debug information names it. See `symbols.binaries.source_paths.normalise`.
    path = models.TextField()
    text = models.ForeignKey(SourceText, models.PROTECT, related_name="files")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["source_set", "path"], name="sourcefile_unique")
        ]

    def __str__(self) -> str:
        return self.path
