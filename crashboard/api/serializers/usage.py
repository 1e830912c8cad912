"""Checking posted counts of sessions. A count that is misread would skew a rate unnoticed."""

from datetime import date, timedelta
from typing import Any

from django.utils import timezone
from rest_framework import serializers

from crashboard.serializers.fields import Serializer
from ingest.facts import EARLIEST, MAX_LENGTH
from ingest.releases.usage import Row
from ingest.uploads.metadata import clean_text

MAX_ROWS = 10_000
MAX_SESSIONS = 10**11


class Version(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        if isinstance(data, float):
            raise serializers.ValidationError("Put it in quotes: as a number, 2.10 is 2.1.")
        return clean_text("It", super().to_internal_value(data))


def _optional_text() -> Version:
    return Version(max_length=MAX_LENGTH, default="", allow_blank=True, allow_null=True)


class UsageRowSerializer(Serializer):
    day = serializers.DateField(
        help_text="The UTC day on which the sessions started.",
        error_messages={"invalid": "Give a day such as 2026-06-15."},
    )
    app_version = Version(max_length=MAX_LENGTH)
    os_name = _optional_text()
    os_version = _optional_text()
    sessions = serializers.IntegerField(
        min_value=0, max_value=MAX_SESSIONS, help_text="Zero removes an earlier row."
    )

    def to_internal_value(self, data: Any) -> Any:
        # Rows that differ only in a field that we ignored would replace each other.
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = ", ".join(self.fields)
            problem = f"There is no field {unknown[0][:MAX_LENGTH]!r}. The fields are: {known}."
            raise serializers.ValidationError(problem)
        return super().to_internal_value(data)

    def validate_day(self, day: date) -> date:
        tomorrow = timezone.now().date() + timedelta(1)
        if not EARLIEST.date() <= day <= tomorrow:
            raise serializers.ValidationError(f"Give a day from {EARLIEST.date()} to {tomorrow}.")
        return day


class UsageReceiptSerializer(Serializer):
    rows = serializers.IntegerField(help_text="How many were sent.")


def read_rows(data: Any) -> list[Row]:
    """Return all rows, or refuse them all for the first that is wrong."""
    if not isinstance(data, list):
        fields = ", ".join(Row._fields)
        raise serializers.ValidationError(f"Send a JSON list of rows, each with {fields}.")
    if len(data) > MAX_ROWS:
        raise serializers.ValidationError(f"Send at most {MAX_ROWS:,} rows a request.")
    checker = UsageRowSerializer()
    rows = []
    for number, item in enumerate(data, start=1):
        try:
            row = checker.run_validation(item)
        except serializers.ValidationError as error:
            heading = f"Nothing was stored, since row {number} of {len(data)} is wrong."
            raise serializers.ValidationError([heading, error.detail]) from None
        os_name, os_version = row["os_name"] or "", row["os_version"] or ""
        rows.append(Row(row["day"], row["app_version"], os_name, os_version, row["sessions"]))
    return rows
