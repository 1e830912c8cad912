"""What a project adds to the built-in owners: its tracker, its libraries and its own code."""

import re

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from crashboard.upstream import owner_rules, trackers
from crashboard.upstream.owners.names import MAX_UNIT_NAME
from ingest.grouping import RulesError
from ingest.grouping.pattern_check import check_function_patterns, check_module_patterns
from ingest.grouping.rules import read_patterns
from ingest.grouping.text.globs import Globs
from ingest.models import Project

# http://jira:8080/browse/APP-1. Django's validator refuses such hosts, which intranets have.
WEB_ADDRESS = re.compile(r"https?://[\w.-]+(?::[0-9]+)?(?:[/?#][!-~]*)?", re.ASCII)


def validate_web_address(url: str) -> None:
    if not WEB_ADDRESS.fullmatch(url):
        raise ValidationError("Enter an address that starts with https:// and has no password.")


def validate_patterns(text: str) -> None:
    """The first migration names this. `Library.clean` checks more."""
    try:
        read_patterns(text)
    except RulesError as error:
        raise ValidationError(str(error)) from None


class TrackerFields(models.Model):
    class TrackerKind(models.TextChoices):
        GITHUB = "github", "GitHub"
        GITLAB = "gitlab", "GitLab"
        JIRA = "jira", "Jira"
        GOOGLE = "google", "Google Issue Tracker"
        LINK = "link", "A plain link"

    tracker_kind = models.CharField(
        "tracker", max_length=6, choices=TrackerKind, default=TrackerKind.GITHUB
    )
    tracker_url = models.CharField(
        "address",
        max_length=500,
        validators=[validate_web_address],
        help_text="GitHub and GitLab: the repository. Jira: the site, with ?pid=…&issuetype=…. "
        "Google: the page for a new issue, with ?component=….",
    )
    template = models.CharField(
        max_length=100,
        blank=True,
        validators=[
            RegexValidator(r"^[\w .-]+\.(md|ya?ml)\Z", "Enter a file name such as bug_report.yml.")
        ],
        help_text="GitHub only, and optional: a file in .github/ISSUE_TEMPLATE.",
    )
    field = models.SlugField(
        "form field",
        blank=True,
        db_index=False,
        help_text="For a .yml template: the id of the text area that takes the report.",
    )

    class Meta:
        abstract = True

    def clean(self) -> None:
        is_readable = self.tracker_kind in self.TrackerKind and WEB_ADDRESS.fullmatch(
            self.tracker_url
        )
        problem = self.tracker.problem() if is_readable else None
        if problem:
            raise ValidationError({"tracker_url": problem})
        if self.template and self.tracker_kind != self.TrackerKind.GITHUB:
            raise ValidationError({"template": "Only GitHub takes a template."})
        if self.field and not self.template.endswith((".yml", ".yaml")):
            raise ValidationError({"field": "Only a .yml or .yaml template has fields."})

    @property
    def tracker(self) -> trackers.Tracker:
        kind = trackers.Kind(self.tracker_kind)
        return trackers.Tracker(kind, self.tracker_url, self.template, self.field)


class OwnTracker(TrackerFields):
    """Where crashes in the app's own code go."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="own_tracker")

    def __str__(self) -> str:
        return self.tracker_url


class Library(TrackerFields):
    """An owner that a project adds to those of owners.toml, or that replaces one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="libraries", db_index=False)
    name = models.CharField(max_length=100)
    symbols = models.TextField(
        blank=True,
        help_text="Function names, one a line, with * for any text: acme::*",
    )
    modules = models.TextField(
        blank=True,
        help_text="Library file names, one a line: libacme*.so",
    )

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "libraries"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="library_name")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        super().clean()
        if not self.symbols.strip() and not self.modules.strip():
            raise ValidationError("Give at least one symbol or module pattern.")
        if Library.objects.filter(project=self.project_id, name=self.name).exclude(pk=self.pk):
            raise ValidationError({"name": "This project already has a library of that name."})
        checks = {"symbols": check_function_patterns, "modules": check_module_patterns}
        for field, check in checks.items():
            try:
                check(getattr(self, field))
            except RulesError as error:
                raise ValidationError({field: str(error)}) from None

    def compiled(self) -> owner_rules.OwnerRule:
        symbols, modules = Globs(read_patterns(self.symbols)), Globs(read_patterns(self.modules))
        return owner_rules.OwnerRule(self.name, symbols, modules, self.tracker)


class OwnCode(models.Model):
    """A library file, package or namespace that was unidentified, and is the app's own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="own_code", db_index=False)
    name = models.CharField(max_length=MAX_UNIT_NAME)

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "own code"
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="own_code_name")]

    def __str__(self) -> str:
        return self.name
