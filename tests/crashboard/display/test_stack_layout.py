from crashboard.display.stack_layout import lay_out
from ingest.crash import Frame, FrameStatus
from ingest.grouping import Decision


def own(*functions):
    return [
        Frame("libapp.so", "/data/app/lib/arm64/libapp.so", function=name) for name in functions
    ]


def system(*functions):
    return [Frame("libhwui.so", "/system/lib64/libhwui.so", function=name) for name in functions]


def shown(frames, *kept):
    """Return the positions on show, with the caption of each fold in its place."""
    blocks = lay_out(frames, [Decision(position, True, "") for position in kept])
    assert [line.frame for block in blocks for line in block.lines] == frames
    return [
        part
        for block in blocks
        for part in (
            [block.folded_as] if block.folded_as else [line.position for line in block.lines]
        )
    ]


def test_runs_of_system_frames_fold_but_never_the_top_or_a_kept_one():
    frames = system(*"abcde") + own("draw") + system(*"fg")
    assert shown(frames, 4) == [0, "3 system frames in libhwui.so", 4, 5, 6, 7]


def test_a_stack_with_only_system_frames_stays_open():
    assert shown(system(*"abcde")) == [0, 1, 2, 3, 4]


def test_recursion_shows_one_turn_and_every_kept_frame():
    frames = own("top", *["block", "quote"] * 50, "main")
    assert shown(frames) == [0, 1, 2, "98 frames that repeat the 2 calls above", 101]
    assert shown(frames, 2, 3) == [0, 1, 2, 3, "97 frames that repeat the 2 calls above", 101]


def test_unnamed_frames_at_different_addresses_are_no_recursion():
    frames = [
        Frame("libapp.so", address=at, status=FrameStatus.MISSING_BUILD, reason="Upload it.")
        for at in range(6)
    ]
    assert shown(frames) == [0, 1, 2, 3, 4, 5]
    assert {(line.gap, line.origin) for line in lay_out(frames)[0].lines} == {
        ("no build", "Upload it.")
    }


def test_a_fold_names_its_libraries_only_if_every_frame_has_one():
    start = [Frame(function="__libc_start_main"), *system("a", "b")]
    assert shown(own("draw") + start) == [0, "3 system frames"]
