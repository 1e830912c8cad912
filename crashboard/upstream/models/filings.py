"""The reports that were filed upstream."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from crashboard.upstream import fixed_versions, owner_rules, references
from crashboard.upstream.models.trackers import WEB_ADDRESS, Library, OwnTracker
from ingest.facts import OS_NAMES
from ingest.formats.fields.os_versions import with_beta
from ingest.models import Issue
from ingest.versions import at_or_after


class Filing(models.Model):
    """A report of an issue in somebody's tracker, and what came of it."""

    class State(models.TextChoices):
        FILED = "filed"
        CONFIRMED = "confirmed"
        FIXED = "fixed"
        DECLINED = "declined"

    #: The issue that shows it: its home, or the issue that its home is merged into.
    issue = models.ForeignKey(Issue, models.CASCADE, related_name="filings")
    #: The issue where it was recorded.
    home = models.ForeignKey(
        Issue, models.CASCADE, related_name="+", db_index=False, editable=False
    )
    #: The issue that its home was split off from, while it is an unedited copy of a filing there.
    copied_from = models.ForeignKey(
        Issue, models.SET_NULL, null=True, related_name="+", editable=False
    )
    reference = models.CharField(
        "link or FB number", max_length=500, help_text="The report's address, or FB1234567."
    )
    state = models.CharField(max_length=9, choices=State, default=State.FILED)
    workaround = models.TextField(max_length=5_000, blank=True)
    fixed_in_os = models.CharField(
        "fixed in OS",
        max_length=100,
        blank=True,
        choices=[(name, name) for name in dict.fromkeys(OS_NAMES.values())],
    )
    fixed_in_library = models.CharField(
        max_length=100,
        blank=True,
        help_text="The library whose version has the fix, in place of an OS.",
    )
    fixed_in_version = models.CharField(
        "fixed in version",
        max_length=100,
        blank=True,
        help_text="Crashes on this version of the OS or a later one are flagged. "
        "A library's version flags nothing.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["created_at", "pk"]
        constraints = [
            models.UniqueConstraint(fields=["home", "reference"], name="filing_home_reference")
        ]

    def __str__(self) -> str:
        return self.label

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.home_id = self.home_id or self.issue_id
        super().save(*args, **kwargs)

    def clean(self) -> None:
        if self.reference:
            self._clean_reference()
        if self.fixed_in_version and not (self.fixed_in_os or self.fixed_in_library):
            self._infer_whose_version()
        self._clean_fix()

    def _clean_reference(self) -> None:
        feedback_id = self.reference.upper().replace(" ", "")
        if references.FEEDBACK_ID.fullmatch(feedback_id):
            self.reference = feedback_id
        elif not WEB_ADDRESS.fullmatch(self.reference):
            message = "Enter an http(s) address with no password, or a number such as FB1234567."
            raise ValidationError({"reference": message})
        # Merged issues may each have recorded it. Both can still be edited.
        beside = models.Q(issue=self.issue_id) | models.Q(home=self.home_id or self.issue_id)
        same = Filing.objects.filter(beside, reference=self.reference)
        if same and self.pk not in [filing.pk for filing in same]:
            raise ValidationError({"reference": "This report is already recorded on the issue."})

    def _infer_whose_version(self) -> None:
        names = set(self.issue.systems.exclude(os_name="").values_list("os_name", flat=True))
        only_os = names.pop() if len(names) == 1 else ""
        if library := self._library_of_tracker():
            self.fixed_in_library = library
        elif fixed_versions.is_a_librarys(self.fixed_in_version, self.reference, only_os):
            self.fixed_in_library = fixed_versions.library_of(self.reference)
        else:
            self.fixed_in_os = only_os

    def _library_of_tracker(self) -> str:
        """Name the library in whose tracker the report is, unless the app's own goes there too."""
        project = self.issue.project_id
        if references.is_with_an_os_vendor(self.reference):
            return ""
        own = OwnTracker.objects.filter(project=project).first()
        if own and own.tracker.holds(self.reference):
            return ""
        added = [library.compiled() for library in Library.objects.filter(project=project)]
        for rule in (*added, *owner_rules.KNOWN.values()):
            if rule.tracker and rule.tracker.holds(self.reference):
                return rule.name
        return ""

    def _clean_fix(self) -> None:
        if self.fixed_in_os and self.fixed_in_library:
            raise ValidationError("For “fixed in”, give an OS or a library, not both.")
        if bool(self.fixed_in_os or self.fixed_in_library) != bool(self.fixed_in_version):
            whose = "library" if self.fixed_in_library else "OS"
            raise ValidationError(
                f"For “fixed in”, give both the {whose} and its version, or neither."
            )
        if self.fixed_in_os and not fixed_versions.is_os_version(self.fixed_in_version):
            message = "Enter a version such as 16, 26.6 or 27.0 beta 2."
            raise ValidationError({"fixed_in_version": message})
        if self.fixed_in_library:
            version = fixed_versions.library_version(self.fixed_in_version)
            if not version:
                message = "Enter a version such as 26.6 or 0.8.5, or a library's tag or commit."
                raise ValidationError({"fixed_in_version": message})
            self.fixed_in_version = version

    @property
    def url(self) -> str:
        return references.url(self.reference)

    @property
    def label(self) -> str:
        return references.label(self.reference)

    @property
    def made_on(self) -> str:
        """The short id of the issue where it was recorded, if another one shows it now."""
        return self.home.short_id if self.home_id and self.home_id != self.issue_id else ""

    @property
    def fixed_in(self) -> str:
        if self.fixed_in_library == fixed_versions.UNNAMED_LIBRARY:
            return f"version {self.fixed_in_version}"
        return f"{self.fixed_in_os or self.fixed_in_library} {self.fixed_in_version}".strip()

    def covers(
        self, os_name: str, os_version: str, beta: bool = False, beta_number: int | None = None
    ) -> bool:
        """Whether that OS should have the fix. A version's betas come before it."""
        if not self.fixed_in_os or os_name != self.fixed_in_os:
            return False
        return at_or_after(with_beta(os_version, beta, beta_number), self.fixed_in_version)
