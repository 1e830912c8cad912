"""Crash sites, and the splits that people made between them."""

from django.db import models

from ingest.models.issues import Issue
from ingest.models.projects import Project


class Variant(models.Model):
    """A crash site. An issue's variants are those of its traces."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="variants")
    title = models.CharField(max_length=200)
    #: If not, it is known only by an offset or an address.
    has_line = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.title


class VariantKey(models.Model):
    """One of `grouping.Site.keys`. It never changes its variant, which keeps their ids stable."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=32)
    variant = models.ForeignKey(Variant, models.CASCADE, related_name="keys")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="variant_key")]

    def __str__(self) -> str:
        return self.key


class SplitQuerySet(models.QuerySet["Split"]):
    def in_force(self) -> "SplitQuerySet":
        return self.filter(is_undone=False, issue__is_deleted=False)


class Split(models.Model):
    """A person's decision that the crashes at some sites are an issue of their own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="splits")
    issue = models.OneToOneField(Issue, models.CASCADE, related_name="split")
    #: The issue that they left. None once it is deleted.
    source = models.ForeignKey(Issue, models.SET_NULL, null=True, related_name="+")
    #: The split that made the source, if one did.
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    #: Those that were chosen, and those that symbols have turned them into.
    variants = models.ManyToManyField(Variant, related_name="splits")
    #: Ids of the source's members that were joined through the traces that left. They redirect
    #: as they did until the split is undone.
    held_joins = models.JSONField(default=list)
    #: Its traces are on their way back. Then the row is deleted.
    is_undone = models.BooleanField(default=False)

    objects = SplitQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Split {self.pk}"

    @property
    def live_source(self) -> Issue | None:
        return self.source if self.source and not self.source.is_deleted else None

    def key_for(self, signed_key: str) -> str:
        """Return the key that its traces have in place of the one they are signed with."""
        return f"{signed_key}-split-{self.pk}"


class FormerHome(models.Model):
    """Where a trace was before a split took it."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="former_homes", db_index=False)
    trace = models.ForeignKey("Trace", models.CASCADE, related_name="+")
    home = models.ForeignKey(Issue, models.CASCADE, related_name="+")
    #: The earlier split whose signature it had.
    within = models.ForeignKey(Split, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["split", "trace"], name="former_home")]

    def __str__(self) -> str:
        return f"Former home of trace {self.trace_id}"
