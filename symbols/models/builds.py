"""Builds, the files that make them up, and the names that find them."""

from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from symbols.base.jobs import Job
from symbols.binaries.contents import FileKind
from symbols.models.sources import SourceSet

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
