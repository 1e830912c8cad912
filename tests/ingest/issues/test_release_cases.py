"""One small library in two releases, with real builds: the shared cases, through the pipeline."""

from collections import defaultdict

import pytest

from ingest.issues import triage
from ingest.models import Activity, Crash, Issue
from tests.support import needs
from tests.support.builds import add_builds
from tests.support.crashes import crash, settle
from tests.support.renamed_engine import compiled, crash_in

BUGS = [
    {"2.0-bind-input", "2.1-bind-input"},
    {"2.0-check-clip", "2.0-check-lldb", "2.0-check-whisper", "2.0-check-yolo"},
    {"2.0-run"},
    {"2.0-other"},
    {"decode-line-42", "decode-line-43"},
]


def issues_of(crashes):
    names = defaultdict(set)
    for name, stored in crashes.items():
        names[Crash.objects.get(pk=stored.pk).issue_id].add(name)
    return sorted(names.values(), key=sorted)


@pytest.mark.parametrize("builds_come", ["first", "last"])
@pytest.mark.parametrize("reverse", [False, True], ids=["in order", "reversed"])
def test_each_bug_is_one_issue_whatever_the_order(project, builds_come, reverse):
    folder = needs.corpus("../cases/releases")
    builds = sorted(folder.glob("builds/*/libinfer.so"))
    if builds_come == "first":
        add_builds(*builds)
    names = sorted(set().union(*BUGS), reverse=reverse)
    crashes = {name: crash(project, (folder / f"{name}.txt").read_bytes()) for name in names}
    if builds_come == "last":
        add_builds(*builds)
    settle()
    assert issues_of(crashes) == sorted(BUGS, key=sorted)
    sites = {name: Crash.objects.get(pk=each.pk).trace.variant for name, each in crashes.items()}
    assert "infer.cpp:42" in sites["decode-line-42"].title
    assert "infer.cpp:43" in sites["decode-line-43"].title
    assert sites["2.0-bind-input"] == sites["2.1-bind-input"]
    assert sites["2.0-check-lldb"] == sites["2.0-check-clip"]


def test_a_fix_that_failed_is_a_regression_under_the_new_name(project, member):
    old, new = compiled("acme"), compiled("acme::rt")
    add_builds(old, new)
    issue = crash(project, crash_in(old, "read"), app_version="2.0").issue
    triage.set_status(issue, Issue.Status.RESOLVED, member, resolved_in="2.1")

    again = crash(project, crash_in(new, "read", at=None), app_version="2.1")

    assert (again.issue, again.issue.status) == (issue, Issue.Status.OPEN)
    assert issue.history().filter(kind=Activity.Kind.REGRESSED).count() == 1
