"""What is kept of an upload to recognise its copies, and to say what became of its files."""

from typing import TypedDict

from django.db import models

from ingest.models.crashes import Crash, Upload


class ReportText(models.Model):
    """Leads from the text of a report with no identity to its crash: see `uploads.repeats`."""

    #: A hash of the project, the text, and what else tells the crash from others with that text.
    digest = models.UUIDField(primary_key=True)
    crash = models.ForeignKey(Crash, models.CASCADE, related_name="+")
    #: The facts that the crash's senders gave, whatever the report or a correction says.
    stated = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Text of crash {self.crash_id}"


class ListedFile(TypedDict):
    name: str
    #: Why it gave no crash.
    detail: str
    #: Ids of the crashes that were stored from it, and of those that were stored already.
    crashes: list[int]
    repeats: list[int]


class ArchiveListing(models.Model):
    """What became of each file in an upload that is a zip or tar file."""

    upload = models.OneToOneField(Upload, models.CASCADE, primary_key=True, related_name="+")
    #: A list of `ListedFile`.
    files = models.JSONField(default=list)
    #: How many more files it has, none of which held a crash.
    unlisted = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Files of upload {self.upload_id}"
