"""A brief leads to the code: commits, paths, links and lines."""

import pytest

from crashboard.brief import brief_of
from crashboard.upstream.issue_report import build_issue_report
from tests.support import markdown, sourced_app
from tests.support.crashes import add_build, crash
from tests.support.sourced_app import COMMIT, IN_OWN_HEADER, REPOSITORY, url_of


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return sourced_app.build(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def issue(project, app):
    add_build(app.library, app_version="2.1")
    sourced_app.connect(project, app)
    return crash(project, app.crash(*IN_OWN_HEADER)).issue


def test_commits_paths_links_and_lines(issue, app):
    found = markdown.sections(brief_of(issue))
    assert found["Builds and commits"] == [
        f"Repository: {REPOSITORY}",
        f"libshop.so: id {app.build_id}, commit {COMMIT}",
    ]
    assert found["Releases"] == [f"2.1: 1 crash, libshop.so from commit {COMMIT}"]
    top, link, *source = found["Crashed thread"]
    assert top == "* #0 shop::Tensor::value_at at src/tensor.h:13 [inlined]"
    assert link.strip() == url_of("return values[index]")
    assert source[5] == "    >   13 |         return values[index];"


def test_the_source_and_the_commit_stay_out_of_what_goes_upstream(issue, admin_client):
    copied = admin_client.get(f"/issues/{issue.pk}/").context["markdown"]
    for report in (copied, build_issue_report(issue).report):
        assert "tensor.h:13" in report
        assert "values[index]" not in report
        assert COMMIT not in report


def test_a_missing_build_is_named(project, app):
    issue = crash(project, app.crash(*IN_OWN_HEADER)).issue
    found = markdown.sections(brief_of(issue))
    build, advice = found["Builds and commits"]
    assert build == f"libshop.so: id {app.build_id}"
    assert "Upload" in advice
    assert found["Crashed thread"][0].endswith("[libshop.so] [no build]")


def test_the_lines_that_freed_the_memory_are_shown(issue, project, app):
    report = app.crash(*IN_OWN_HEADER) + "\ndeallocated by thread 7:\n"
    for number, text in enumerate(sourced_app.IN_STD_VECTOR):
        report += f"      #{number:02} pc {app.frame(text)}\n"
    freed = crash(project, report)
    lines = markdown.sections(brief_of(issue, freed))["Allocation stacks"]
    assert [line.partition("|")[2].strip() for line in lines if line.startswith("    >")] == [
        "const int size = tensor.shape.at(axis);",
        "const int width = dimension(input, 1);",
    ]


def test_a_line_without_a_commit_is_said_to_be_unsure(project, app):
    add_build(app.library)
    issue = crash(project, app.crash(*IN_OWN_HEADER)).issue
    assert "uploaded without `--commit`" in brief_of(issue)
    sourced_app.connect(project, app)
    assert "No commit is known" not in brief_of(issue)
