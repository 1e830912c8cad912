"""Which frames get a link, and at which commit."""

from dataclasses import replace

import pytest

from crashboard.sources.frames import links_of
from crashboard.sources.links import SourceLinks
from crashboard.sources.models import Repository
from ingest.crash import Frame, FrameStatus, InlinedCall, Language
from ingest.resolution import resolve
from symbols.builds.catalog import StoredCatalog
from symbols.builds.commits import MAX_COMMITS, add_commit
from symbols.models import EVERY_PROJECT, Build
from tests.support import crashy
from tests.support.crashes import add_build, crash
from tests.support.shipped import june

FIRST, SECOND = "9fceb02d0ae598e95dc970b74767f19372d61af8", "b" * 40
ID = "ab" * 20
BLOB = f"https://github.com/acme/app/blob/{FIRST}"


def stored(build_id, *commits, project=None):
    build, _ = Build.objects.get_or_create(build_id=build_id, short_id=build_id[:32])
    build.files.get_or_create(size=1)
    for commit in commits:
        add_commit(build, commit, june(1), project.pk if project else EVERY_PROJECT)
    return build


def urls_of(frames, project):
    sources = links_of([frames], project)
    return [sources.of(frame) and sources.of(frame).url for frame in frames]


@pytest.fixture
def repository(project):
    prefixes = [{"path": "/src"}, {"path": "."}]
    return Repository.objects.create(
        project=project, url="https://github.com/acme/app", kind="github", prefixes=prefixes
    )


def test_a_link_needs_a_commit_and_a_repository(project, other_project, repository):
    stored(ID, FIRST)
    stored("cd" * 20)
    links = SourceLinks(project, [ID, "cd" * 20, None])
    assert links.url(ID, "/src/é #1/a+b?.cpp", 7) == f"{BLOB}/%C3%A9%20%231/a%2Bb%3F.cpp#L7"
    assert links.url(ID, "/src/a.cpp", None) == f"{BLOB}/a.cpp"
    assert links.url(ID, "/elsewhere/a.cpp", 7) is None
    assert links.url("cd" * 20, "/src/a.cpp", 7) is None
    elsewhere = SourceLinks(other_project, [ID])
    assert elsewhere.commit(ID) == FIRST
    assert elsewhere.url(ID, "/src/a.cpp", 7) is None


def test_gitlab_has_its_own_form(project, repository, django_assert_num_queries):
    Repository.objects.update(url="https://gitlab.com/a/b/c", kind="gitlab")
    stored(ID, FIRST)
    with django_assert_num_queries(3):
        links = SourceLinks(project, [ID, *(f"{n:040x}" for n in range(50))])
        assert links.url(ID, "a.cpp", 7) == f"https://gitlab.com/a/b/c/-/blob/{FIRST}/a.cpp#L7"


def test_links_stay_at_the_first_commit_however_many_follow(project):
    later = [f"{n:x}" * 8 for n in range(1, 16)]
    build = stored(ID, FIRST[:7], FIRST, FIRST[:9], *later)
    assert build.commit_ids == [FIRST, *later[: MAX_COMMITS - 2], later[-1]]
    assert SourceLinks(project, [ID]).commit(ID) == FIRST


def test_a_projects_own_commit_comes_first_and_counts_for_no_other(project, other_project):
    stored(ID, FIRST)
    stored(ID, SECOND, project=project)
    assert SourceLinks(project, [ID]).commit(ID) == SECOND
    assert SourceLinks(other_project, [ID]).commit(ID) == FIRST


def test_a_short_id_counts_only_while_it_is_one_builds(project):
    stored(ID, FIRST)
    twin = ID[:32] + "ffffffff"
    links = SourceLinks(project, [ID[:32], twin])
    assert (links.commit(ID[:32]), links.commit(twin)) == (FIRST, None)
    stored(twin)
    assert SourceLinks(project, [ID[:32]]).commit(ID[:32]) is None


@pytest.mark.parametrize(
    ("fields", "is_linked"),
    [
        ({"status": FrameStatus.RESOLVED, "file": "a.cpp"}, True),
        ({"status": FrameStatus.RESOLVED, "file": "A.java", "language": Language.JAVA}, False),
        ({"status": FrameStatus.REPORTED}, True),
        ({"status": FrameStatus.REPORTED, "file": "a.cpp"}, False),
        ({"status": FrameStatus.REPORTED, "file": "core/a.cpp"}, False),
        ({"status": FrameStatus.REPORTED, "build_id": None, "candidates": [ID]}, False),
        ({"status": FrameStatus.INFERRED, "build_id": None, "candidates": [ID]}, True),
        ({"status": FrameStatus.INFERRED, "candidates": [ID], "file": "a.cpp"}, False),
        ({"status": FrameStatus.INFERRED, "candidates": [ID], "line_differs": True}, False),
    ],
)
def test_a_frame_is_linked_only_where_that_is_sure(project, repository, fields, is_linked):
    stored(ID, FIRST)
    frame = replace(Frame(build_id=ID, file="/src/a.cpp", line=7), **fields)
    assert urls_of([frame], project) == [f"{BLOB}/a.cpp#L7" if is_linked else None]


def test_an_inlined_call_has_its_own_link(project, repository):
    stored(ID, FIRST)
    call = InlinedCall("at", "/src/b.h", 3)
    frame = Frame(build_id=ID, inlined=[call], status=FrameStatus.RESOLVED)
    assert links_of([[frame]], project).of(call).url == f"{BLOB}/b.h#L3"


def test_a_line_printed_from_edited_source_is_not_linked(project, repository):
    add_build(crashy.DYLIB)
    add_build(crashy.DSYM_FILE)
    add_commit(Build.objects.get(), FIRST, june(1))
    report = crash(project, crashy.lldb_backtrace()).trace.sample
    for frame, line in zip(report.frames[3:], (38, 44), strict=True):
        frame.file, frame.line = "/src/crashy.cpp", line
    frames = resolve(report, StoredCatalog()).frames
    lines = [f"{BLOB}/crashy.cpp#L{line}" for line in (18, 23, 29, 38)]
    assert urls_of(frames, project) == [*lines, None]
