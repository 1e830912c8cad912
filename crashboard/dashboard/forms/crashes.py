"""Correcting one crash, and filtering the crashes of an issue."""

import json
from datetime import UTC, date, datetime, time
from typing import Any, cast

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from crashboard.dashboard.forms.common import MAX_ID
from crashboard.stats.os_versions import OsVersion
from ingest.facts import EARLIEST, Metadata
from ingest.models import Crash, CrashTag
from ingest.uploads import metadata


class CorrectionForm(forms.Form):
    os_name = forms.CharField(label="OS", required=False)
    os_version = forms.CharField(
        label="OS version", required=False, help_text="Such as 16, 26.4 or 26.4 beta."
    )
    os_build = forms.CharField(label="OS build", required=False)
    app_version = forms.CharField(required=False)
    device = forms.CharField(required=False)
    occurred_at = forms.CharField(
        label="Time", required=False, help_text="In UTC, unless it names a zone."
    )
    tags = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="One key:value a line."
    )

    @classmethod
    def initial_for(cls, crash: Crash) -> dict[str, str]:
        facts = crash.facts
        return {name: getattr(facts, name) for name in metadata.TEXT_FIELDS} | {
            "os_version": facts.version_label,
            "occurred_at": f"{crash.occurred_at:%Y-%m-%d %H:%M:%S}",
            "tags": "\r\n".join(facts.tags),
        }

    def clean(self) -> dict[str, Any]:
        """Keep what was sent and differs, so that the rest still follows the report."""
        changed = {
            name: value
            for name, value in self.cleaned_data.items()
            if name in self.data and name in self.changed_data
        }
        if self.initial["os_version"].startswith(f"{changed.get('os_version')} beta"):
            # Restating the build is what takes a beta mark off a version that stays the same.
            changed.setdefault("os_build", self.initial["os_build"])
        return {name: self._cleaned(name, value) for name, value in changed.items()}

    def _cleaned(self, name: str, value: str) -> str | dict[str, str]:
        if name == "tags":
            return metadata.clean_tags(value.splitlines())
        if name == "occurred_at":
            return metadata.clean_time(value)
        return metadata.clean_text(str(self[name].label), value)

    @property
    def corrections(self) -> Metadata:
        return cast(Metadata, self.cleaned_data)


class CrashFilterForm(forms.Form):
    """Narrows the crashes of an issue to those behind a bar, a version or a share."""

    _DAYS = [MinValueValidator(EARLIEST.date()), MaxValueValidator(date(9000, 1, 1))]
    _EQUAL = ("app_version", "device", "arch")

    since = forms.DateField(required=False, validators=_DAYS)
    until = forms.DateField(required=False, validators=_DAYS)
    os = forms.CharField(label="OS", required=False)
    version = forms.CharField(required=False)
    major = forms.CharField(required=False)
    app_version = forms.CharField(required=False)
    device = forms.CharField(required=False)
    arch = forms.CharField(required=False)
    tag = forms.CharField(required=False)
    after = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)

    def narrow(self, crashes: QuerySet[Crash]) -> QuerySet[Crash]:
        data = self.cleaned_data
        if since := data["since"]:
            crashes = crashes.filter(occurred_at__gte=datetime.combine(since, time.min, UTC))
        if until := data["until"]:
            crashes = crashes.filter(occurred_at__lte=datetime.combine(until, time.max, UTC))
        if os_version := self.os_version:
            crashes = crashes.filter(os_version.matches("environment__"))
        if tag := data["tag"]:
            # SQLite cannot look into a JSON list, and the databases escape its text differently.
            escaped, plain = (json.dumps(tag, ensure_ascii=flag) for flag in (True, False))
            crashes = crashes.alias(tags=Cast("environment__tags", TextField()))
            is_summed = Q(tags__contains=escaped) | Q(tags__contains=plain)
            unsummed = CrashTag.objects.filter(crash=OuterRef("pk"), tag=tag)
            crashes = crashes.filter(is_summed | Exists(unsummed))
        return crashes.filter(**{f"environment__{n}": data[n] for n in self._EQUAL if data[n]})

    @property
    def os_version(self) -> OsVersion | None:
        sent = {name: value for name, value in self.cleaned_data.items() if name in self.data}
        return OsVersion.from_params(sent | {"beta": self.data.get("beta", "")})

    def described(self) -> list[str]:
        data = self.cleaned_data
        days = [f"{day.day} {day:%b %Y}" if day else "" for day in (data["since"], data["until"])]
        dated = [f"{word} {day}" for word, day in zip(("from", "until"), days, strict=True) if day]
        parts = days[:1] if days[0] == days[1] else [" ".join(dated)]
        parts += [self.os_version.label] if self.os_version else []
        return list(filter(None, [*parts, *(data[name] for name in (*self._EQUAL, "tag"))]))
