"""Crashes in two releases of a stripped library: which are joined, suggested or kept apart."""

import json

import pytest

from ingest.formats.read_file import read
from ingest.grouping import sign, sign_stack
from ingest.grouping.matching import Basis, Grouper, Outline, compare, outline_of
from ingest.models import packing
from ingest.resolution import resolve
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import vendor_library
from tests.support.crashes import tombstone

BUG = ("read_tensor", "run_kernel", "schedule", "vendor_run")
ABORT = "6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------"
#: Enough named callers for the stacks alone to join, whatever lies above them.
APP = [f"app::step{number}()" for number in range(12)]


def libc(function):
    return f"0000000000051234  /apex/com.android.runtime/lib64/bionic/libc.so ({function}+16)"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("vendor")


@pytest.fixture(scope="module")
def old(folder):
    return vendor_library.build(folder, 1)


@pytest.fixture(scope="module")
def new(folder):
    return vendor_library.build(folder, 2)


@pytest.fixture(scope="module")
def renamed(folder):
    """Release 2, linked into an app that has code of its own."""
    source = vendor_library.SOURCE + "int app_main(int *values) { return vendor_run(values) + 2; }"
    return vendor_library.build(folder, 2, name="libgame.so", source=source)


@pytest.fixture(scope="module")
def stored(old, new, renamed):
    with FolderCatalog([old.stripped, new.stripped, renamed.stripped]) as catalog:
        yield catalog


@pytest.fixture(scope="module")
def only_old_symbols(old):
    with FolderCatalog([old.with_symbols]) as catalog:
        yield catalog


def resolved(catalog, frames, **details):
    (crash,) = read(tombstone(*frames, **details).encode()).crashes
    return resolve(crash, catalog)


def outline(catalog, frames, **details):
    crash = resolved(catalog, frames, **details)
    return outline_of(sign_stack(crash))


def verdict(first, second):
    """Return what becomes of two crashes, which must not depend on their order."""
    verdicts = set()
    for earlier, later in ((first, second), (second, first)):
        grouper = Grouper()
        grouper.add("earlier", earlier)
        is_suggested = grouper.candidates(later) and compare(later, earlier).is_worth_suggesting
        is_joined = grouper.add("later", later).match
        verdicts.add("joined" if is_joined else "suggested" if is_suggested else "apart")
    (only,) = verdicts
    return only


def test_unique_functions_at_the_same_places_are_joined(stored, old, new):
    ours, theirs = outline(stored, new.stack(*BUG)), outline(stored, old.stack(*BUG))

    likeness = compare(ours, theirs)

    assert verdict(ours, theirs) == "joined"
    assert (likeness.basis, likeness.is_strong) == (Basis.TWINS, True)
    assert likeness.pairs == ((0, 0), (1, 1), (2, 2))


@pytest.mark.parametrize("callers", [[], APP])
@pytest.mark.parametrize(
    ("top", "reason"),
    [("read_left", "has identical copies"), ("scale", "has changed")],
)
def test_a_copy_or_a_changed_function_is_only_suggested(stored, old, new, top, reason, callers):
    ours, theirs = (outline(stored, build.stack(top, *BUG[1:]) + callers) for build in (new, old))

    assert verdict(ours, theirs) == "suggested"
    assert reason in compare(ours, theirs).reason


@pytest.mark.parametrize("callers", [[], APP])
@pytest.mark.parametrize(
    ("in_old", "in_new"),
    [
        pytest.param(BUG, ("scale", *BUG[1:]), id="another top"),
        pytest.param(BUG, (*BUG[:2], "warm_up", "vendor_run"), id="another caller"),
        pytest.param(("read_left", *BUG[1:]), ("read_right", *BUG[1:]), id="the other copy"),
        pytest.param(("validate", *BUG[1:]), ("validate", *BUG[1:]), id="rewritten"),
    ],
)
def test_different_code_stays_apart_whatever_lies_below(stored, old, new, in_old, in_new, callers):
    ours = outline(stored, new.stack(*in_new) + callers)
    theirs = outline(stored, old.stack(*in_old) + callers)

    assert verdict(ours, theirs) == "apart"


@pytest.mark.parametrize(
    ("position", "place"), [(0, ("read_tensor", None, 2)), (1, ("run_kernel", "read_tensor", 1))]
)
def test_another_instruction_or_call_site_is_only_suggested(stored, old, new, position, place):
    frames = new.stack(*BUG)
    frames[position] = new.frame(*place)
    ours, theirs = outline(stored, frames), outline(stored, old.stack(*BUG))

    assert verdict(ours, theirs) == "suggested"
    assert "different places" in compare(ours, theirs).reason


@pytest.mark.parametrize("other", [("scale", *BUG[1:]), (*BUG[:2], "warm_up", "vendor_run")])
def test_other_functions_of_one_stored_build_stay_apart(stored, old, other):
    ours, theirs = (outline(stored, old.stack(*stack) + APP) for stack in (BUG, other))

    assert verdict(ours, theirs) == "apart"


@pytest.mark.parametrize(("copies", "expected"), [(2, "suggested"), (40, "apart")])
def test_a_last_frame_with_dozens_of_copies_says_too_little(tmp_path, copies, expected):
    source = vendor_library.SOURCE
    for number in range(copies):
        source += f"LOCAL int start{number}(int *values) {{ return run_kernel(values) + 5; }}"
    builds = [vendor_library.build(tmp_path, release, source=source) for release in (1, 2)]

    with FolderCatalog([build.stripped for build in builds]) as catalog:
        outlines = [outline(catalog, build.stack(*BUG[:2], "start0")) for build in builds]

    assert verdict(*outlines) == expected


def test_frames_below_the_signature_do_not_count(stored, old, new):
    ours = outline(stored, [*new.stack(*BUG[:3]), "app::new_screen()"])

    assert verdict(ours, outline(stored, old.stack(*BUG))) == "joined"


def test_an_export_among_the_frames_counts_by_its_name(stored, old, new):
    ours, theirs = (outline(stored, b.stack("read_tensor", "vendor_run")) for b in (new, old))

    assert ours.calls[1].name == "vendor_run"
    assert verdict(ours, theirs) == "joined"


@pytest.mark.parametrize(("function", "expected"), [("strlen", "joined"), ("memcpy", "suggested")])
def test_system_frames_count_as_in_a_signature(stored, old, new, function, expected):
    ours = outline(stored, [libc(function), *new.stack(*BUG)])

    assert verdict(ours, outline(stored, [libc("strlen"), *old.stack(*BUG)])) == expected


def test_an_unknown_app_frame_in_the_signature_allows_only_a_suggestion(stored, old, new):
    def crash_under_app(library, app_build):
        app = f"0000000000004321  /data/app/lib/arm64/libapp.so (BuildId: {app_build * 20})"
        return outline(stored, [*library.stack(*BUG[:2]), app])

    assert verdict(crash_under_app(new, "b2"), crash_under_app(old, "a1")) == "suggested"


def test_a_library_is_followed_into_another_file(stored, old, renamed):
    ours, theirs = outline(stored, renamed.stack(*BUG)), outline(stored, old.stack(*BUG))

    assert verdict(ours, theirs) == "joined"


def test_a_stripped_release_joins_one_with_symbols(stored, only_old_symbols, old, new):
    named = outline(only_old_symbols, old.stack(*BUG))

    assert named.calls[0].name == "read_tensor"
    assert verdict(outline(stored, new.stack(*BUG)), named) == "joined"
    assert verdict(outline(stored, new.stack("read_tensor", "vendor_run")), named) == "suggested"
    assert verdict(outline(stored, new.stack("scale", *BUG[1:])), named) == "apart"


def test_machinery_that_only_one_release_names_is_passed_over(stored, only_old_symbols, old, new):
    thrower = "0000000000000010  /data/app/lib/arm64/libvendor.so (__cxa_throw+8)"
    named = outline(only_old_symbols, [thrower, *old.stack(*BUG)], signal=ABORT)
    stripped = outline(stored, [new.frame("added"), *new.stack(*BUG)], signal=ABORT)

    assert verdict(stripped, named) == "suggested"


def test_nothing_joins_while_only_one_build_is_stored(stored, only_old_symbols, old, new):
    without_keys = outline(only_old_symbols, new.stack(*BUG) + APP)

    assert verdict(without_keys, outline(stored, old.stack(*BUG) + APP)) == "suggested"


def test_the_guards_hold_for_twins(stored, old, new):
    def aborted(library, message):
        return outline(stored, [libc("abort"), *library.stack(*BUG)], signal=ABORT, message=message)

    assert verdict(aborted(new, "bad shape"), aborted(old, "bad shape")) == "joined"
    assert verdict(aborted(new, "bad shape"), aborted(old, "out of range")) == "apart"
    assert verdict(aborted(new, None), outline(stored, old.stack(*BUG))) == "apart"


def test_a_recursion_is_recognised_from_any_point_of_its_cycle(stored, old, new):
    def overflow(library, start):
        cycle = [library.frame("run_kernel", "scale"), library.frame("schedule", "run_kernel")]
        return outline(stored, (cycle * 40)[start:])

    assert verdict(overflow(new, 0), overflow(old, 1)) == "joined"


def test_keys_are_stored_but_never_signed(stored, old):
    crash = resolved(stored, old.stack(*BUG))
    signature, keyed = sign(crash), outline(stored, old.stack(*BUG))

    assert packing.unpack(packing.pack(crash)).frames[0].code_key.is_unique
    assert Outline.unpack(json.loads(json.dumps(keyed.pack()))) == keyed
    for frame in crash.frames:
        frame.code_key = None
    assert sign(crash) == signature
