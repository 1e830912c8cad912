from ingest.models.changes import Change
from ingest.models.counts import (
    IssueBeta,
    IssueDay,
    IssueFacet,
    IssueOs,
    ProjectDay,
    ProjectFacet,
    Tally,
)
from ingest.models.crashes import Crash, CrashTag, Environment, Repeat, Upload
from ingest.models.index import IndexEntry, Posting
from ingest.models.installs import InstallCount
from ingest.models.issues import Activity, Issue, Signature
from ingest.models.matches import Match, MatchRegression
from ingest.models.projects import Project
from ingest.models.receipts import ArchiveListing, ReportText
from ingest.models.releases import IssueRelease, IssueReleaseDay, ProjectRelease, ReleaseDay
from ingest.models.sessions import SeenSession, SessionCount, SessionDay, Usage
from ingest.models.traces import Trace, TraceModule
from ingest.models.upload_batches import UploadBatch
from ingest.models.variants import FormerHome, Split, Variant, VariantKey
from ingest.models.walks import LackedBuild, Walk

__all__ = [
    "Activity",
    "ArchiveListing",
    "Change",
    "Crash",
    "CrashTag",
    "Environment",
    "FormerHome",
    "IndexEntry",
    "InstallCount",
    "Issue",
    "IssueBeta",
    "IssueDay",
    "IssueFacet",
    "IssueOs",
    "IssueRelease",
    "IssueReleaseDay",
    "LackedBuild",
    "Match",
    "MatchRegression",
    "Posting",
    "Project",
    "ProjectDay",
    "ProjectFacet",
    "ProjectRelease",
    "ReleaseDay",
    "Repeat",
    "ReportText",
    "SeenSession",
    "SessionCount",
    "SessionDay",
    "Signature",
    "Split",
    "Tally",
    "Trace",
    "TraceModule",
    "Upload",
    "UploadBatch",
    "Usage",
    "Variant",
    "VariantKey",
    "Walk",
]
