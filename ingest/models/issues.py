"""Issues, the signatures that lead to them, and their history."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.crash import Kind
from ingest.models.projects import Project

#: A crash loop has at least this many crashes, and this share of them are same-day repeats.
LOOP_MIN_CRASHES = 10
LOOP_MIN_SHARE = 0.8


class IssueQuerySet(models.QuerySet["Issue"]):
    def visible(self) -> "IssueQuerySet":
        """Leave out the issues of a project that is being deleted."""
        return self.filter(project__is_deleted=False)

    def live(self) -> "IssueQuerySet":
        """Leave out issues that only redirect, and those whose crashes all moved away."""
        # With `count__gt`, SQLite would take the index of counts, and sort every issue for a page.
        return self.filter(merged_into=None).exclude(count__lte=0)


class IssueManager(models.Manager["Issue"]):
    """Leaves out the issues that are being deleted."""

    def get_queryset(self) -> models.QuerySet["Issue"]:
        return super().get_queryset().filter(is_deleted=False)


Issues = IssueManager.from_queryset(IssueQuerySet)


class Issue(models.Model):
    """One bug: the crashes of one or more signatures, and what people decided about them."""

    class Status(models.TextChoices):
        OPEN = "open"
        RESOLVED = "resolved"
        IGNORED = "ignored"

    project = models.ForeignKey(Project, models.CASCADE, related_name="issues", db_index=False)
    number = models.PositiveIntegerField()
    #: When Crashboard first saw the bug, whatever the crash's own date.
    created_at = models.DateTimeField(default=timezone.now)

    # What it shows, which may come from an issue that is merged into it: see `issues.decisions`.
    status = models.CharField(max_length=8, choices=Status, default=Status.OPEN)
    resolved_at = models.DateTimeField(null=True, blank=True)
    resolved_in = models.CharField("resolved in app version", max_length=100, blank=True)
    regressed_at = models.DateTimeField(null=True, blank=True)
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    # Its own status while it shows another. They are blank otherwise.
    own_status = models.CharField(max_length=8, choices=Status, blank=True)
    own_resolved_at = models.DateTimeField(null=True, blank=True)
    own_resolved_in = models.CharField(max_length=100, blank=True)
    #: Nobody is assigned to this issue itself.
    borrows_assignee = models.BooleanField(default=False)
    #: Its status was set while it had only weak signatures, so it holds only while it has one.
    decided_while_weak = models.BooleanField(default=False)
    # The issue whose decision covers this one too, whenever the two are together.
    status_covered_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    assignee_covered_by = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, related_name="+"
    )

    merged_into = models.ForeignKey(
        "self", models.CASCADE, null=True, blank=True, related_name="merged"
    )
    merged_by_hand = models.BooleanField(default=False)
    #: It redirects only for as long as it shares a signature: see `issues.joins`.
    is_joined = models.BooleanField(default=False)
    #: It redirects because its stack is like one of the other's, as a joined `Match` records.
    is_matched = models.BooleanField(default=False)
    #: The keys that its traces have left. Traces that return to one keep the issue.
    former_keys = models.JSONField(default=list)
    #: Where a person undid a join: the shared key -> the key that its traces have instead.
    separate_keys = models.JSONField(default=dict)
    #: It is hidden while a `Change` deletes it.
    is_deleted = models.BooleanField(default=False)

    # The rest is denormalised from the issue's traces and the ledger.
    title = models.CharField(max_length=200)
    library = models.CharField(max_length=255, blank=True)
    signal = models.CharField(max_length=64, blank=True)
    kind = models.CharField(max_length=16, default=Kind.NATIVE.value)
    #: The stack that the issue is shown with.
    trace = models.ForeignKey("Trace", models.SET_NULL, null=True, related_name="+")
    #: The lowest serial among its traces. The digest that covers it announces the issue.
    serial = models.PositiveBigIntegerField(default=0)
    #: Its serial before a split. It never gets a later one, or a digest would announce it again.
    announced_as = models.PositiveBigIntegerField(null=True, blank=True)
    count = models.BigIntegerField(default=0)
    #: Crashes of the last seven days, less those of the seven before.
    growth = models.BigIntegerField(default=0)
    #: How many installations have it. Null if none of its crashes has an installation's id.
    installs = models.BigIntegerField(null=True)
    #: If not, `installs` is an estimate.
    installs_are_exact = models.BooleanField(default=True)
    #: Crashes of an installation that had already crashed in this issue on that day.
    same_day_repeats = models.BigIntegerField(default=0)
    first_seen = models.DateTimeField(null=True)
    last_seen = models.DateTimeField(null=True)

    objects = Issues()
    including_deleted = models.Manager()  # noqa: DJ012  Ruff takes it for a field.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="issue_number")]
        indexes = [
            models.Index(fields=["project", "last_seen"]),
            models.Index(fields=["project", "count"]),
            models.Index(fields=["project", "serial"]),
            # Finds the members of a family without reading the many that matches may have added.
            models.Index(fields=["merged_into", "is_matched"]),
            # Covers the counts of the list's tabs and of its menus of signals and kinds.
            models.Index(
                fields=["project", "merged_into", "signal", "status", "count", "is_deleted", "kind"]
            ),
        ]

    def __str__(self) -> str:
        return f"{self.short_id} {self.title}"

    @property
    def short_id(self) -> str:
        return f"{self.project.slug.upper()}-{self.number}"

    @property
    def is_crash_loop(self) -> bool:
        if self.count < LOOP_MIN_CRASHES:
            return False
        return self.same_day_repeats / self.count >= LOOP_MIN_SHARE

    def survivor(self) -> "Issue":
        """Return the issue that holds this one's crashes now."""
        issue = self
        while issue.merged_into:
            issue = issue.merged_into
        return issue

    def family(self) -> list[int]:
        """Return the ids of this issue and of all that were merged into it."""
        ids, generation = [], [self.pk]
        while generation:
            ids += generation
            merged = Issue.including_deleted.filter(merged_into__in=generation)
            generation = list(merged.values_list("pk", flat=True))
        return ids

    def history(self) -> models.QuerySet["Activity"]:
        activities = Activity.objects.filter(issue__in=self.family())
        return activities.select_related("actor", "issue__project", "other__project")


class Signature(models.Model):
    """A key that traces share. Merging issues re-points it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="signatures")
    #: The home of its traces, except those that name their own: see `Trace.home`.
    home = models.ForeignKey(Issue, models.CASCADE, related_name="+")
    title = models.CharField(max_length=200)
    #: Too little evidence to call its crashes one bug.
    weak = models.BooleanField(default=False)
    #: Made from addresses, until symbols arrive.
    provisional = models.BooleanField(default=False)
    #: The key that its traces are signed with, if a split or an undone join gave it another.
    separated_from = models.CharField(max_length=64, blank=True)
    #: The split that keeps its traces apart from the others with that key.
    split = models.ForeignKey("Split", models.SET_NULL, null=True, related_name="signatures")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="signature_key")]
        indexes = [models.Index(fields=["project", "separated_from"])]

    def __str__(self) -> str:
        return self.title

    @property
    def signed_key(self) -> str:
        return self.separated_from or self.key

    def with_home(self, home_id: int) -> models.Q:
        """Select those of its traces that have this home. A null home means the signature's."""
        named = models.Q(home=home_id)
        return named | models.Q(home=None) if home_id == self.home_id else named


class Activity(models.Model):
    """A line of an issue's history."""

    class Kind(models.TextChoices):
        COMMENT = "comment", "commented"
        RESOLVED = "resolved", "resolved"
        IGNORED = "ignored", "ignored"
        REOPENED = "reopened", "reopened"
        REGRESSED = "regressed", "regressed"
        ASSIGNED = "assigned", "assigned"
        MERGED = "merged", "merged"
        UNMERGED = "unmerged", "unmerged"
        JOINED = "joined", "joined by regrouping"
        MATCHED = "matched", "joined by a similar stack"
        SPLIT = "split", "split off by regrouping"
        SEPARATED = "separated", "separated by regrouping"
        SPLIT_TO = "split_to", "had variants split off"
        SPLIT_OFF = "split_off", "split off"
        UNSPLIT = "unsplit", "took a split back"
        ADJUSTED = "adjusted", "changed by a merge or by regrouping"
        NEW_OS = "new_os", "reached a new OS version"
        SPIKE = "spike", "spiked"
        FILED = "filed", "filed upstream"

    issue = models.ForeignKey(Issue, models.CASCADE, related_name="activities")
    kind = models.CharField(max_length=9, choices=Kind)
    actor = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    #: By kind: the comment, app version, assignee or OS version, a spike's figures, why stacks
    #: match, or what was adjusted.
    #: On the issue that an unmerge took out, it is "from".
    text = models.TextField(blank=True)
    #: The other side of a merge, join or split.
    other = models.ForeignKey(Issue, models.SET_NULL, null=True, blank=True, related_name="+")
    #: Set on the kinds that digests report: see `Project.take_serials`.
    serial = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["created_at", "pk"]
        verbose_name_plural = "activities"

    def __str__(self) -> str:
        return f"{self.get_kind_display()} {self.text}".strip()
