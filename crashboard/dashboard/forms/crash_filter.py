"""Narrowing crashes to those behind a bar, a version, a share or a search."""

from datetime import UTC, date, datetime, time
from urllib.parse import urlencode

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Exists, OuterRef, QuerySet

from crashboard.dashboard.forms.common import MAX_ID
from crashboard.search import dates
from crashboard.search.context import SearchError
from crashboard.search.crashes import has_summed_tag, in_releases
from crashboard.search.issues import parse_query
from crashboard.search.terms import Term
from crashboard.stats.os_versions import OsVersion
from ingest.facts import EARLIEST
from ingest.issues.variants import listing
from ingest.models import Crash, CrashTag, Project
from ingest.versions import normalise, release_of


class CrashFilterForm(forms.Form):
    _DAYS = [MinValueValidator(EARLIEST.date()), MaxValueValidator(date(9000, 1, 1))]
    _EQUAL = ("app_version", "device", "arch")

    since = forms.DateField(required=False, validators=_DAYS)
    until = forms.DateField(required=False, validators=_DAYS)
    os = forms.CharField(label="OS", required=False)
    version = forms.CharField(required=False)
    major = forms.CharField(required=False)
    beta = forms.CharField(required=False)
    release = forms.CharField(required=False)
    app_version = forms.CharField(required=False)
    device = forms.CharField(required=False)
    arch = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    variant = forms.IntegerField(required=False, min_value=0, max_value=MAX_ID)
    #: What a search asks of a crash depends on the issue: see `crash_selection`.
    q = forms.CharField(label="Search", required=False)
    after = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)

    def clean_app_version(self) -> str:
        return normalise(self.cleaned_data["app_version"])

    def clean_q(self) -> list[Term]:
        try:
            return parse_query(self.cleaned_data["q"])
        except SearchError as error:
            raise forms.ValidationError(str(error)) from None

    def narrow(self, project: Project, crashes: QuerySet[Crash]) -> QuerySet[Crash]:
        """Apply every field but the search and the page."""
        data = self.cleaned_data
        if since := data["since"]:
            crashes = crashes.filter(occurred_at__gte=datetime.combine(since, time.min, UTC))
        if until := data["until"]:
            crashes = crashes.filter(occurred_at__lte=datetime.combine(until, time.max, UTC))
        if os_version := self.os_version:
            crashes = crashes.filter(os_version.matches("environment__"))
        if release := data["release"]:
            crashes = crashes.filter(in_releases(project, {release, release_of(release)}))
        if data["variant"] is not None:
            crashes = crashes.filter(listing.at_site(data["variant"]))
        if tag := data["tag"]:
            unsummed = CrashTag.objects.filter(crash=OuterRef("pk"), tag=tag)
            crashes = crashes.filter(has_summed_tag(tag) | Exists(unsummed))
        return crashes.filter(**{f"environment__{n}": data[n] for n in self._EQUAL if data[n]})

    @property
    def os_version(self) -> OsVersion | None:
        sent = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        return OsVersion.from_params(sent)

    @property
    def query_string(self) -> str:
        """The filter without its page, to be put after another address."""
        sent = {n: self.data[n] for n in self.fields if n in self.data and n != "after"}
        return f"?{urlencode(sent)}" if sent else ""

    def described(self) -> list[str]:
        """Put every filter into words but the device's, whose name takes a query."""
        data = self.cleaned_data
        parts = [
            dates.described(data["since"], data["until"]),
            self.os_version and self.os_version.label,
        ]
        parts.append(data["release"] and f"Release {data['release']}")
        if data["variant"] is not None:
            parts.append(listing.title_of(data["variant"]))
        return list(filter(None, [*parts, data["app_version"], data["arch"], data["tag"]]))
