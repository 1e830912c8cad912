"""Projects, their lock and their running numbers."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from django.core.exceptions import ValidationError
from django.db import models, transaction
from django.db.models import F

from ingest.grouping import RULES_VERSION, Rules, RulesError

_rules = lru_cache(maxsize=64)(Rules.extended)


def validate_timezone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(f"{name!r} is not a time zone name such as Europe/Berlin.")


class ProjectManager(models.Manager["Project"]):
    """Leaves out the projects that are being deleted."""

    def get_queryset(self) -> models.QuerySet["Project"]:
        return super().get_queryset().filter(is_deleted=False)


class Project(models.Model):
    """One app, with its crashes and issues."""

    class ApplePlatform(models.TextChoices):
        IOS = "iOS", "iOS"
        MACOS = "macOS", "macOS"
        TVOS = "tvOS", "tvOS"
        WATCHOS = "watchOS", "watchOS"
        VISIONOS = "visionOS", "visionOS"

    slug = models.SlugField(unique=True, help_text="Names the project in URLs and commands.")
    name = models.CharField(max_length=100)
    timezone = models.CharField(
        "time zone",
        max_length=64,
        default="UTC",
        validators=[validate_timezone],
        help_text="For reports whose times have no zone, such as logcat's.",
    )
    apple_platform = models.CharField(
        "Apple platform",
        max_length=8,
        choices=ApplePlatform,
        default=ApplePlatform.IOS,
        help_text="For lldb dumps, which name no OS.",
    )
    skip_patterns = models.TextField(
        blank=True, help_text="Frames that never identify a bug, one pattern a line."
    )
    prefix_patterns = models.TextField(
        blank=True, help_text="Frames too vague to identify a bug alone, one pattern a line."
    )
    joins_similar_stacks = models.BooleanField(
        "join similar stacks",
        default=True,
        help_text="Put a new stack into the issue that it is like. If off, that is only suggested.",
    )
    is_demo = models.BooleanField(default=False, editable=False)
    #: The `rules_fingerprint` for which the traces were last queued to be signed.
    signed_with = models.CharField(max_length=32, blank=True, editable=False)
    #: The day on which the growth of all its issues was last measured.
    growth_day = models.DateField(null=True, editable=False)
    #: The keys of tags that passed `CRASHBOARD_MAX_TAG_VALUES`: see `counts.environments`.
    unsummed_tag_keys = models.JSONField(default=list, editable=False)
    install_salt = models.UUIDField(default=uuid.uuid4, editable=False)
    #: It is hidden while a `Change` deletes it.
    is_deleted = models.BooleanField(default=False, editable=False)

    objects = ProjectManager()
    including_deleted = models.Manager()  # noqa: DJ012  Ruff takes it for a field.

    class Meta:
        ordering = ["name", "slug"]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding:
            self.signed_with = self.rules_fingerprint
        else:
            # Workers write the other fields, and this instance's copy of them may be stale.
            editable = [f.name for f in self._meta.fields if f.editable and not f.primary_key]
            kwargs.setdefault("update_fields", editable)
        super().save(*args, **kwargs)

    def clean(self) -> None:
        try:
            Rules.extended(self.skip_patterns, self.prefix_patterns)
        except RulesError as error:
            raise ValidationError(str(error)) from None

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def rules(self) -> Rules:
        return _rules(self.skip_patterns, self.prefix_patterns)

    @property
    def rules_fingerprint(self) -> str:
        rules = repr((RULES_VERSION, self.skip_patterns, self.prefix_patterns))
        return hashlib.blake2b(rules.encode(), digest_size=16).hexdigest()

    def hash_install(self, install: str) -> int:
        """Return a number that tells an app's installations apart without revealing their ids."""
        text = install.encode(errors="replace")
        digest = hashlib.blake2b(text, key=self.install_salt.bytes, digest_size=8).digest()
        return int.from_bytes(digest, signed=True)

    @classmethod
    @contextmanager
    def locked(cls, project_id: int) -> Iterator["Project"]:
        """Open the transaction in which a project's issues and counts may change.

        One writer at a time keeps racing first crashes, merges and regrouping exact. The lock
        does not cover the primary key, so uploads that refer to the project do not wait for it.
        On SQLite they do, so keep it short: work that grows with the project is a `Change`.
        """
        with transaction.atomic():
            yield cls.including_deleted.select_for_update(no_key=True).get(pk=project_id)

    def take_issue_numbers(self, count: int = 1) -> Iterator[int]:
        """Reserve the numbers of new issues. The project must be locked."""
        return self._take("issue_number", count)

    def take_serials(self, count: int = 1) -> Iterator[int]:
        """Reserve serials, which order what digests announce. The project must be locked.

        Each new trace, regression, spike and new OS version takes one, in the order of commits.
        """
        return self._take("serial", count)

    def latest_serial(self) -> int:
        return Counter.objects.filter(project=self).values_list("serial", flat=True).first() or 0

    def index_version(self) -> int:
        """Return a number that changes whenever a signature's stack is put into the index."""
        versions = Counter.objects.filter(project=self).values_list("index_version", flat=True)
        return versions.first() or 0

    @staticmethod
    def note_index_change(project_id: int) -> None:
        Counter.objects.filter(project=project_id).update(index_version=F("index_version") + 1)

    def _take(self, field: str, count: int) -> Iterator[int]:
        counter, _ = Counter.objects.get_or_create(project=self)
        first = getattr(counter, field) + 1
        Counter.objects.filter(project=self).update(**{field: first + count - 1})
        return iter(range(first, first + count))


class Counter(models.Model):
    """The last numbers that a project has handed out. Use it through `Project`'s methods."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    issue_number = models.PositiveIntegerField(default=0)
    serial = models.PositiveBigIntegerField(default=0)
    index_version = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Counter of project {self.pk}"
