from ingest.models.counts import IssueDay, IssueFacet, IssueOs, ProjectDay, ProjectFacet, Tally
from ingest.models.crashes import Crash, Environment, Upload
from ingest.models.issues import Activity, Issue, Signature
from ingest.models.projects import Project
from ingest.models.traces import Trace, TraceModule

__all__ = [
    "Activity",
    "Crash",
    "Environment",
    "Issue",
    "IssueDay",
    "IssueFacet",
    "IssueOs",
    "Project",
    "ProjectDay",
    "ProjectFacet",
    "Signature",
    "Tally",
    "Trace",
    "TraceModule",
    "Upload",
]
