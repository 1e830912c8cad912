"""The source files of builds."""

from typing import Self

from django.db import models
from django.utils import timezone

from symbols.binaries import ids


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
