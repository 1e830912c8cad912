"""What clang's sanitizers really print, from reading to the crash's page."""

import pytest
from django.urls import reverse

from crashboard.upstream.findings.rules import findings_for
from ingest.grouping import sign
from ingest.uploads.full_report import full_report
from tests.ingest.formats.samples import crashes, names, only
from tests.support import crashes as stored
from tests.support.sanitizers import Programs, line_of

RAW = "symbolize=0"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    return Programs(tmp_path_factory.mktemp("sanitized"))


def kinds(crash):
    return [finding.kind for finding in findings_for(crash)]


def places(frames):
    return [(frame.function, frame.line) for frame in frames]


@pytest.mark.parametrize(
    ("tool", "bug", "title", "finding"),
    [
        ("asan", "use-after-free", "heap-use-after-free in second", "heap_error"),
        ("asan", "double-free", "double-free in drop_block", "heap_error"),
        ("asan", "receive", "heap-buffer-overflow in receive_into", "heap_error"),
        ("asan", "null", "second", "null_dereference"),
        ("asan", "recurse", "Stack overflow in descend", "stack_overflow"),
        ("hwasan", "use-after-free", "tag-mismatch in second", "heap_error"),
        ("tsan", "race", "data race in increment and reset", "data_race"),
        ("tsan", "use-after-free", "heap-use-after-free in second", "heap_error"),
        ("msan", "uninitialised", "use-of-uninitialized-value in branch_on", "memory_error"),
    ],
)
def test_titles_and_findings(programs, tool, bug, title, finding):
    crash = only(programs.report(tool, bug))
    assert (sign(crash).title, kinds(crash)) == (title, [finding])
    assert not sign(crash).weak
    assert not crash.partial


def test_the_stacks_of_a_use_after_free(programs):
    crash = only(programs.report("asan", "use-after-free"))
    assert places(crash.frames[:2]) == [
        ("second", line_of("reads")),
        ("read_block", line_of("calls the inlined read")),
    ]
    assert [frame.is_inlined for frame in crash.frames[:3]] == [True, False, False]
    assert [(stack.name, *places(stack.frames)[1]) for stack in crash.heap_stacks] == [
        ("freed by thread T0", "drop_block", line_of("frees")),
        ("previously allocated by thread T0", "make_block", line_of("allocates")),
    ]
    assert "4 bytes inside of 16-byte region" in crash.causes[0]


def test_a_recursion_is_not_taken_for_inlining(programs):
    crash = only(programs.report("asan", "recurse"))
    assert set(names(crash.frames)) == {"descend"}
    assert not any(frame.is_inlined for frame in crash.frames)


def test_msan_keeps_the_origin(programs):
    (origin,) = only(programs.report("msan", "uninitialised")).heap_stacks
    assert origin.name == "uninitialized value was created by a heap allocation"
    assert "make_block" in names(origin.frames)


def test_ubsan_with_and_without_a_stack(programs):
    alone = only(programs.report("ubsan", "overflow"))
    assert sign(alone).title == f"signed-integer-overflow in sanitized.c:{line_of('overflows')}"
    assert (kinds(alone), sign(alone).weak) == (["undefined_behavior"], False)
    with_stack = only(programs.report("ubsan", "overflow", options="print_stacktrace=1"))
    assert sign(with_stack).title == "signed-integer-overflow in add_too_much"


def test_sizes_and_pids_split_no_issue_and_errors_do(programs):
    runs = [("copy", "24"), ("copy", "48"), ("double-free",)]
    found = crashes("".join(programs.report("asan", *arguments) for arguments in runs))
    first, second, other = (sign(crash).key for crash in found)
    assert first == second != other


def test_a_race_is_one_issue_from_either_side_also_once_it_is_resolved(programs, project):
    bugs = ("race", "race-reversed", "race-alone")
    rows = [stored.crash(project, programs.report("tsan", bug, options=RAW)) for bug in bugs]
    rows.append(stored.crash(project, programs.report("tsan", "race")))
    stored.add_build(programs.build("tsan"))
    for row in rows:
        row.refresh_from_db()
    issues = [row.trace.signature.issue for row in rows]
    assert issues[0] == issues[1] == issues[3] != issues[2]
    assert issues[0].title == "data race in increment and reset"
    report = full_report(rows[0])
    assert places(report.frames)[0] == ("reset", line_of("resets"))
    assert report.heap_stacks[0].name == "previous write of size 4 by thread T1"
    assert places(report.heap_stacks[0].frames)[0] == ("increment", line_of("increments"))


@pytest.mark.parametrize("tool", ["asan", "hwasan"])
def test_a_build_gives_the_lines_that_the_sanitizer_would(
    programs, tool, project, signed_in, member
):
    symbolized = only(programs.report(tool, "use-after-free"))
    row = stored.crash(project, programs.report(tool, "use-after-free", options=RAW))
    stored.add_build(programs.build(tool))
    row.refresh_from_db()
    report = full_report(row)

    assert row.trace.signature.key == sign(symbolized).key
    for stack, expected in zip(report.heap_stacks, symbolized.heap_stacks, strict=True):
        assert places(stack.frames[1:3]) == places(expected.frames[1:3])
    page = signed_in(member).get(reverse("crash-threads", args=[row.pk])).text
    assert "freed by thread T0" in page
    assert f"sanitized.c:{line_of('frees')}" in page
