"""Correcting one crash, and filtering the crashes of an issue."""

import json
from datetime import UTC, date, datetime, time
from typing import Any, cast

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.http import QueryDict

from crashboard.dashboard.forms import facts
from crashboard.dashboard.forms.common import MAX_ID
from crashboard.dashboard.templatetags.ui import exact
from crashboard.stats.os_versions import OsVersion
from ingest.facts import EARLIEST, Facts, Metadata
from ingest.formats.fields.os_spellings import WrittenOs, read_version, usual_name
from ingest.models import Crash, CrashTag
from ingest.uploads import metadata


class CorrectionForm(forms.Form):
    """Checks and keeps only the fields that were changed, so the rest still follow the report."""

    os_name = facts.FactField(label="OS")
    os_version = facts.FactField(
        label="OS version", help_text="Such as 16, API 34, 26.4 or 26.5 beta 2."
    )
    os_build = facts.FactField(label="OS build")
    app_version = facts.FactField()
    device = facts.FactField()
    occurred_at = forms.CharField(
        label="Time", required=False, help_text="In UTC, unless it names a zone."
    )
    tags = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 3}), help_text="One key:value a line."
    )

    def __init__(self, data: QueryDict | None = None, *, initial: dict[str, str]) -> None:
        # "Use this version" sends some of the fields, and an error shows them all.
        super().__init__(None if data is None else initial | data.dict(), initial=initial)

    @classmethod
    def initial_for(cls, crash: Crash) -> dict[str, str]:
        known = crash.facts
        return {name: getattr(known, name) for name in metadata.TEXT_FIELDS} | {
            "os_version": known.version_label,
            "occurred_at": exact(crash.occurred_at),
            "tags": "\r\n".join(known.tags),
        }

    def clean(self) -> dict[str, Any]:
        entered, changed = self.cleaned_data, {}
        for name in self.fields:
            if name not in self.changed_data:
                # What the report states need not pass the checks.
                self.errors.pop(name, None)
            elif name in entered:
                try:
                    changed[name] = self._cleaned(name, entered[name])
                except ValidationError as error:
                    self.add_error(name, error)
        if "os_version" in changed and self._drops_beta_mark(changed["os_version"]):
            # Restating the build is what takes a beta mark off a version that stays the same.
            changed.setdefault("os_build", self.initial["os_build"])
        return changed

    def _cleaned(self, name: str, value: str) -> Any:
        if name == "tags":
            return metadata.clean_tags(value.splitlines())
        if name == "occurred_at":
            return facts.clean_time(value)
        if name == "os_version":
            return self._cleaned_os_version(value)
        return value

    def _cleaned_os_version(self, text: str) -> str:
        os_name = usual_name(self.data["os_name"].strip())
        version = facts.clean_os_version(text, os_name)
        # A version that names its OS overrides the OS field, unless that was changed as well.
        named = (read_version(version) or WrittenOs()).name
        if named and os_name and named != os_name and "os_name" in self.changed_data:
            raise ValidationError(facts.of_other_os(text, named, os_name))
        return version

    def _drops_beta_mark(self, version: str) -> bool:
        bare_os = Facts(os_name=self.initial["os_name"])
        before = bare_os.corrected({"os_version": self.initial["os_version"]})
        after = bare_os.corrected({"os_version": version})
        return before.beta and not after.beta and before.os_version == after.os_version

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
