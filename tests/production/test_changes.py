"""Large changes on real processes: uploads go on, and kills in the middle leave exact counts."""

import pytest

from tests.production.load import Load
from tests.support import crashy, needs
from tests.support.servers import Site, eventually

pytestmark = pytest.mark.slow

CRASHES, UPLOADS = 1000, 200
#: Starts one change of each kind, and leaves all but its first turn to the workers.
START = f"""
import sys
sys.path.insert(0, {str(needs.ROOT)!r})
from datetime import timedelta
from crashboard import demo
from ingest.issues import merging
from ingest.maintenance import delete, delete_project, recount, retention
from tests.support import crashes, crashy, large_issue

for slug in ("default", "deleted", "emptied", "miscounted"):
    large_issue.add_copies(slug, [crashy.tombstone().encode()], {CRASHES})
large_issue.add_copies("default", [crashes.tombstone("render").encode()], 1)
IssueDay.objects.filter(issue__project__slug="miscounted").update(count=99)

Change.HEAD_START = demo.generate.HEAD_START = timedelta()
small, large = Issue.objects.filter(project__slug="default").order_by("count")
merging.merge(small, [large], None)
delete.delete_issue(Issue.objects.get(project__slug="emptied"))
delete_project.delete_project(Project.objects.get(slug="deleted"))
retention.apply_retention()
recount.start(Project.objects.get(slug="miscounted"))
demo.find_or_start()
"""
PENDING = 'crashboard_jobs{queue="changes",status="pending"}'


def counts(setup):
    metrics = setup.metrics()
    return {name: value for name, value in metrics.items() if "demo" in name or name == PENDING}


def kill_in_the_middle(setup):
    before = counts(setup)
    eventually(lambda: setup.revive() or counts(setup) != before, pause=0.02)
    setup.kill_workers()
    assert setup.metrics()[PENDING]
    setup.run("recount", "--check", "--project", "default")


def test_changes_of_every_kind_outlive_their_workers(start):
    with start(CRASHBOARD_KEEP_CRASHES_DAYS="30") as setup:
        setup.python(START)
        with Load(setup, UPLOADS, lambda number: crashy.tombstone(pid=number + 1)):
            kill_in_the_middle(setup)
            setup.revive()
            setup.site.upload_build(crashy.UNSTRIPPED, app_version="2.0")
            kill_in_the_middle(setup)
        eventually(lambda: setup.revive() or not setup.pending(), pause=0.25)

        setup.assert_counts_agree()
        (merged,) = setup.site.issues()
        assert merged["count"] == CRASHES + 1 + UPLOADS
        listed = setup.api.get(f"issues/{merged['id']}/crashes/", params={"limit": 1000}).json()
        versions = [crash["app_version"] for crash in listed["results"]]
        assert UPLOADS < len(versions) < UPLOADS + CRASHES / 2  # Retention took two thirds.
        assert versions.count("2.0") >= len(versions) - 1
        assert Site(setup, "emptied").issues() == []
        projects = setup.api.get("projects/").json()["results"]
        slugs = {project["slug"] for project in projects}
        assert slugs == {"default", "demo", "emptied", "miscounted"}
        assert setup.python("print(Project.including_deleted.count())") == "4"
        assert Site(setup, "demo").issues(q="is:resolved")[0]["resolved_in"] == "4.2.0"
