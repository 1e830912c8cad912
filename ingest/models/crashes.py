"""Uploads, the crashes that were read from them, and the environments of those crashes."""

import hashlib
import uuid
from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from functools import cached_property

from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from ingest import compression
from ingest.crash import Crash as ParsedCrash
from ingest.facts import Facts
from ingest.models import packing
from ingest.models.issues import Issue, Signature
from ingest.models.projects import Project
from ingest.models.traces import Trace
from ingest.models.upload_batches import LostError, UploadBatch, read_batch_file
from symbols.base.jobs import Job, failed_index, requeue

#: Ends the sender of an upload that is part of an import, as those of `crashboard upload` are.
BULK_MARK = ":bulk"


class UploadQuerySet(models.QuerySet["Upload"]):
    def delete(self) -> tuple[int, dict[str, int]]:
        """Also have their bytes taken out of the storage. Call it inside `Project.locked`."""
        requeue(UploadBatch.objects.filter(pk__in=self.values("batch")))
        return super().delete()


class Upload(Job):
    """The bytes that someone sent. All that is known of its crashes can be read again from it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads", db_index=False)
    #: Equal for a repeat of the same request.
    key = models.CharField(max_length=32)
    created_at = models.DateTimeField(default=timezone.now)
    #: Who sent it, such as "token:3" or "user:1".
    sender = models.CharField(max_length=32, blank=True)
    name = models.CharField(max_length=255, blank=True)
    size = models.PositiveBigIntegerField()
    #: The sender's `facts.Metadata`.
    metadata = models.JSONField(default=dict)
    #: Ids of the crashes in it that were already stored from another upload.
    repeats = models.JSONField(default=list)
    #: Positions of its crashes that a person deleted, so that reprocessing does not restore them.
    dropped = models.JSONField(default=list)
    #: Empty once the bytes are in the file of its batch.
    compressed = models.BinaryField()
    batch = models.ForeignKey(
        UploadBatch, models.PROTECT, null=True, blank=True, related_name="uploads"
    )

    objects = UploadQuerySet.as_manager()

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="upload_key")]
        indexes = [
            *Job.Meta.indexes,
            failed_index("upload"),
            models.Index(fields=["project", "created_at"]),
        ]

    def __str__(self) -> str:
        return self.name or str(self.id)

    @property
    def data(self) -> bytes:
        """The bytes that were sent. UnreadableError says why they cannot be had."""
        return compression.decompress(self.compressed or self._read_from_batch())

    @property
    def is_pasted(self) -> bool:
        """Tell whether it came from the paste page, as a text or a file."""
        return self.sender.startswith("user:")

    def all_crashes(self) -> models.QuerySet["Crash"]:
        return self._stored_crashes().visible().with_stacks().order_by("position", "pk")

    def has_lost_a_crash(self) -> bool:
        """Tell whether one of its crashes was deleted, or is in an issue that is being deleted."""
        if self.status != Upload.Status.PROCESSED:
            return False
        crashes = self._stored_crashes()
        kept = set(crashes.visible().values_list("pk", flat=True))
        return (
            bool(self.dropped) or not kept.issuperset(self.repeats) or crashes.count() > len(kept)
        )

    def _read_from_batch(self) -> bytes:
        try:
            return read_batch_file(self._batch_file())[self.pk.hex]
        except LostError:  # The batch may just have been written anew, under another name.
            return read_batch_file(self._batch_file())[self.pk.hex]

    def _batch_file(self) -> str:
        name = Upload.objects.filter(pk=self.pk).values_list("batch__file", flat=True).first()
        if not name:
            raise compression.UnreadableError("The upload has been deleted.")
        return str(name)

    def _stored_crashes(self) -> "CrashQuerySet":
        return Crash.objects.filter(models.Q(upload=self) | models.Q(pk__in=self.repeats))


class Environment(models.Model):
    """A distinct set of `Facts`, shared by the crashes and tallies that have it."""

    #: A hash of the facts.
    digest = models.CharField(max_length=32, unique=True)
    os_name = models.CharField(max_length=100, blank=True)
    os_version = models.CharField(max_length=100, blank=True)
    os_build = models.CharField(max_length=100, blank=True)
    beta = models.BooleanField(default=False)
    beta_number = models.PositiveSmallIntegerField(null=True)
    app_version = models.CharField(max_length=100, blank=True)
    candidates = models.JSONField(default=list)
    device = models.CharField(max_length=100, blank=True)
    arch = models.CharField(max_length=100, blank=True)
    emulator = models.BooleanField(null=True)
    #: Sorted "key:value" strings.
    tags = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"{self.os_name} {self.os_version} {self.device}".strip()

    @cached_property
    def facts(self) -> Facts:
        values = {field.name: getattr(self, field.name) for field in fields(Facts)}
        values["tags"] = tuple(self.tags)
        values["candidates"] = tuple(self.candidates)
        return Facts(**values)

    @classmethod
    def ids_for(cls, many: Iterable[Facts]) -> dict[Facts, int]:
        """Find or create a row for each set of facts."""
        by_hash = {_hash_facts(facts): facts for facts in set(many)}
        rows = cls.objects.filter(digest__in=by_hash).values_list("digest", "pk")
        ids = dict(rows)
        # Sorted, so that two projects adding the same rows cannot deadlock.
        if absent := sorted(by_hash.keys() - ids.keys()):
            new = [cls(digest=key, **asdict(by_hash[key])) for key in absent]
            Environment.objects.bulk_create(new, ignore_conflicts=True)
            ids = dict(rows.all())
        return {facts: ids[key] for key, facts in by_hash.items()}


def _hash_facts(facts: Facts) -> str:
    return hashlib.blake2b(repr(facts.hashed_values()).encode(), digest_size=16).hexdigest()


class CrashQuerySet(models.QuerySet["Crash"]):
    def visible(self) -> "CrashQuerySet":
        """Leave out the crashes of an issue or a project that is being deleted."""
        return self.filter(project__is_deleted=False, trace__signature__issue__is_deleted=False)

    def with_facts(self) -> "CrashQuerySet":
        """Load what `Crash.facts` needs."""
        return self.select_related("environment").prefetch_related("unsummed_tags")

    def with_stacks(self) -> "CrashQuerySet":
        """Load what `Crash.report` needs."""
        return self.with_facts().select_related("trace__signature").defer("trace__packed_sample")


class Crash(models.Model):
    """One occurrence."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="crashes", db_index=False)
    #: Null once retention has pruned the upload.
    upload = models.ForeignKey(Upload, models.SET_NULL, null=True, related_name="crashes")
    #: Which of the upload's crashes it is.
    position = models.PositiveIntegerField(default=0)
    trace = models.ForeignKey(Trace, models.CASCADE, related_name="crashes", db_index=False)
    #: Denormalised from its trace, so that an index can page through an issue's crashes. It lags
    #: behind while a `Change` moves them.
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="crashes", db_index=False)
    environment = models.ForeignKey(Environment, models.PROTECT, related_name="+", db_index=False)
    #: A hash of the report's own identity, if it has one.
    identity = models.UUIDField(null=True, blank=True)
    #: The app's installation: see `Project.hash_install`.
    install = models.BigIntegerField(null=True, blank=True)
    occurred_at = models.DateTimeField()
    received_at = models.DateTimeField()
    #: A person's `facts.Metadata`, which overrides everything else.
    corrections = models.JSONField(default=dict)
    #: Neither its report nor its sender gave an app version, so it has that of its builds.
    inherits_app_version = models.BooleanField(default=False)
    #: The app version that its sender gave, if its report has none. Its builds may overrule it.
    sent_app_version = models.CharField(max_length=100, blank=True)
    #: What differs between crashes with one stack: see `packing.pack_details`.
    details = models.JSONField(default=dict)

    objects = CrashQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "crashes"
        constraints = [
            models.UniqueConstraint(fields=["project", "identity"], name="crash_identity")
        ]
        indexes = [
            # With the environment, a filtered list reads only the crashes that it shows.
            models.Index(fields=["issue", "occurred_at", "id", "environment"]),
            models.Index(fields=["project", "received_at"]),
            models.Index(fields=["trace", "id"]),
            # Finds the crashes of a tally.
            models.Index(fields=["environment", "trace", "issue", "occurred_at"]),
        ]

    def __str__(self) -> str:
        return f"Crash {self.pk}"

    @property
    def signature(self) -> Signature:
        return self.trace.signature

    @property
    def facts(self) -> Facts:
        facts = self.environment.facts
        own_tags = [row.tag for row in self.unsummed_tags.all()]
        return replace(facts, tags=tuple(sorted([*facts.tags, *own_tags]))) if own_tags else facts

    @property
    def releases(self) -> tuple[str, ...]:
        return self.environment.facts.releases

    @property
    def follows_builds(self) -> bool:
        """Tell whether its builds have a say in its app version."""
        is_open = self.inherits_app_version or bool(self.sent_app_version)
        return is_open and "app_version" not in self.corrections

    @property
    def overruled_app_version(self) -> str:
        """The app version that it was sent with, if its builds show that to be wrong."""
        is_overruled = self.follows_builds and self.sent_app_version != self.environment.app_version
        return self.sent_app_version if is_overruled else ""

    @property
    def log_lines(self) -> int:
        """Tell how long its log is. The lines themselves are only in its upload."""
        return int(self.details.get("log_lines", 0))

    @property
    def has_heap_stacks(self) -> bool:
        return bool(self.details.get("has_heap_stacks"))

    @cached_property
    def report(self) -> ParsedCrash:
        """The resolved crashed thread with this occurrence's facts, without reading the upload."""
        return self.report_from(self.trace.resolved)

    def report_from(self, resolved: ParsedCrash) -> ParsedCrash:
        """Make its `report` from that of its trace, which many crashes can then share."""
        stack = packing.with_details(resolved, self.details)
        return replace(self.facts.applied_to(stack), occurred_at=self.occurred_at)


class CrashTag(models.Model):
    """A tag of one crash, whose key is among `Project.unsummed_tag_keys`."""

    crash = models.ForeignKey(Crash, models.CASCADE, related_name="unsummed_tags")
    #: "key:value"
    tag = models.CharField(max_length=255)

    class Meta:
        indexes = [models.Index(Lower("tag"), name="crash_tag_search")]

    def __str__(self) -> str:
        return self.tag


class Repeat(models.Model):
    """The reverse of `Upload.repeats`: it leads from a crash to the uploads that repeat it."""

    crash = models.ForeignKey(Crash, models.CASCADE, related_name="+")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Repeat of crash {self.crash_id}"
