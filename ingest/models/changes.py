"""Changes to a project that may be too large for one transaction."""

from datetime import timedelta
from typing import Any

from django.db import models
from django.utils import timezone

from ingest.models.issues import Issue, Signature
from ingest.models.projects import Project
from ingest.models.traces import Trace
from symbols.base.jobs import Job


class Change(Job):
    """A job that goes in small steps: see `ingest.changes`. Its row is deleted when it ends."""

    class Kind(models.TextChoices):
        #: Of one trace, one signature, or else the project: see `issues.update_crashes`.
        UPDATE_CRASHES = "update_crashes", "Updating crashes and counts"
        #: Or undoing that: see `issues.variants.moves`.
        SPLIT = "split", "Splitting an issue"
        DELETE_ISSUE = "delete_issue", "Deleting an issue"
        DELETE_PROJECT = "delete_project", "Deleting a project"
        RETENTION = "retention", "Removing what is past retention"
        RECOUNT = "recount", "Recounting"
        COUNT_INSTALLS = "count_installs", "Counting installations"
        DEMO = "demo", "Generating the demo"
        INDEX_TEXTS = "index_texts", "Indexing earlier reports, to recognise their copies"

    #: Whoever starts a change works on it for this long, so a small one is over before the reply.
    HEAD_START = timedelta(seconds=5)

    project = models.ForeignKey(Project, models.CASCADE, related_name="changes")
    kind = models.CharField(max_length=16, choices=Kind)
    created_at = models.DateTimeField(default=timezone.now)
    #: The issue that is being deleted or split off, or that the crashes are leaving.
    issue = models.ForeignKey(Issue, models.SET_NULL, null=True, related_name="+")
    signature = models.ForeignKey(Signature, models.CASCADE, null=True, related_name="+")
    trace = models.ForeignKey(Trace, models.CASCADE, null=True, related_name="+")
    #: Where the next step carries on. Each step saves it along with its work.
    cursor = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.get_kind_display()

    @classmethod
    def new(cls, project_id: int, kind: Kind, **fields: Any) -> "Change":
        fields.setdefault("due_at", timezone.now() + cls.HEAD_START)
        return cls(project_id=project_id, kind=kind, **fields)

    @classmethod
    def start(cls, project_id: int, kind: Kind, **fields: Any) -> "Change":
        """Call this in the transaction that makes the change necessary."""
        change = cls.new(project_id, kind, **fields)
        change.save()
        return change
