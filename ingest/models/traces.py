"""Distinct stacks, and the libraries in each."""

from django.db import models

from ingest.crash import Crash, Kind
from ingest.grouping import Decision
from ingest.models import packing
from ingest.models.issues import Issue, Signature
from ingest.models.projects import Project
from ingest.models.variants import Variant
from symbols.base.jobs import Job, failed_index


class Trace(Job):
    """A distinct crashed stack, resolved and signed once however often it recurs.

    As a job it is pending while it waits to be resolved and signed again.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="traces", db_index=False)
    #: The trace hash: see `grouping.hash_trace`.
    digest = models.CharField(max_length=32)
    #: Release 0.1.0 stored it, and it still takes every crash with that `old_trace_hash`.
    has_old_hash = models.BooleanField(default=False)
    signature = models.ForeignKey(Signature, models.CASCADE, related_name="traces", db_index=False)
    #: The issue that it belongs to apart from merges and joins. None means its signature's home.
    home = models.ForeignKey(Issue, models.CASCADE, null=True, related_name="+", db_index=False)
    #: Its crash site. None until a trace of release 0.1.0 is signed again.
    variant = models.ForeignKey(
        Variant, models.SET_NULL, null=True, related_name="traces", db_index=False
    )
    #: See `Project.take_serials`.
    serial = models.PositiveBigIntegerField()
    count = models.BigIntegerField(default=0)
    #: The build that a person picked for a module where several fit: module -> build id.
    chosen = models.JSONField(default=dict)
    #: An uploaded build has changed its stack, and it is yet to be matched again.
    has_late_symbols = models.BooleanField(default=False)
    #: An upgrade has yet to sign it again, which must join no issues: see `issues.upgrades`.
    awaits_new_rules = models.BooleanField(default=False)

    library = models.CharField(max_length=255, blank=True)
    signal = models.CharField(max_length=64, blank=True)
    kind = models.CharField(max_length=16, default=Kind.NATIVE.value)
    #: What the signature was made from, in words.
    summary = models.TextField(blank=True)
    #: Functions, libraries and message, in lower case.
    search_text = models.TextField(blank=True)
    packed_decisions = models.JSONField(default=list)
    packed_resolved = models.BinaryField()
    packed_sample = models.BinaryField()

    class Meta(Job.Meta):
        constraints = [models.UniqueConstraint(fields=["project", "digest"], name="trace_digest")]
        indexes = [
            *Job.Meta.indexes,
            failed_index("trace"),
            # A `Change` walks traces by id.
            models.Index(fields=["project", "id"]),
            models.Index(fields=["signature", "id"]),
            # An issue is shown with its commonest trace, and announced by its earliest.
            # With the home, regrouping weighs a signature's traces without reading their rows.
            # The variant does the same for counting an issue's variants.
            models.Index(fields=["signature", "-count", "serial", "home", "variant"]),
            models.Index(fields=["signature", "variant"], name="trace_variants"),
            models.Index(fields=["variant", "signature"]),
            models.Index(fields=["signature", "serial"]),
            models.Index(
                fields=["home", "signature"],
                condition=models.Q(home__isnull=False),
                name="trace_home",
            ),
        ]

    def __str__(self) -> str:
        return self.digest

    @property
    def effective_home_id(self) -> int:
        return self.home_id or self.signature.home_id

    @property
    def sample(self) -> Crash:
        """The first crash with this stack, as it was read."""
        return packing.unpack(self.packed_sample)

    @property
    def resolved(self) -> Crash:
        return packing.unpack(self.packed_resolved)

    @property
    def decisions(self) -> list[Decision]:
        return [Decision(*decision) for decision in self.packed_decisions]


class TraceModule(models.Model):
    """A library in a trace, and what was known of its builds when the trace was resolved."""

    trace = models.ForeignKey(Trace, models.CASCADE, related_name="modules")
    name = models.CharField(max_length=255)
    build_id = models.CharField(max_length=128, blank=True)
    is_system = models.BooleanField()
    #: Some of its frames have no name for want of a build, or of its debug file.
    is_missing = models.BooleanField()
    #: The build is stored, and only its debug file is missing.
    is_stripped = models.BooleanField(default=False)
    #: The trace is out of date once `symbols.Revision` has a higher number for this key.
    key = models.CharField(max_length=300)
    revision = models.PositiveBigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["key", "revision"])]

    def __str__(self) -> str:
        return self.name
