"""The many spellings of one frame in Apple's layout."""

import pytest

from tests.ingest.formats.samples import names, only, refusal

HEADING = "Thread 0 Crashed:\n"
UUID = "00112233-4455-6677-8899-AABBCCDDEEFF"


def top(line):
    return only(HEADING + line).frames[0]


@pytest.mark.parametrize(
    "line",
    [
        "0   Notes   0x104012350 0x104000000 + 74576 draw() (in Notes) (Page.m:12)",
        "0   Notes   0x104012350 draw() + [Page.m : 12]",
        "0   Notes   0x104012350 draw()(Page.m:12)",
        "0   Notes (*)   0x104012350 draw() + 8 (Page.m:12)",
        "0 + Notes   0x104012350 draw() + 8 (Page.m:12)",
        "0   Notes   0x104012350 draw+ 74576 () + 8 (Page.m:12)",
        "0   Notes   0x104012350 draw() (Page.m:12)   <-- here + 4 (of 5)",
        "0 Notes draw() (Page.m:12)",
        "at 0   Notes   0x104012350 draw() + 8 (Page.m:12)",
        '[0] = "0   Notes   0x104012350 draw() + 8 (Page.m:12)"',
        '- 0 : "0   Notes   0x104012350 draw() + 8 (Page.m:12)"',
    ],
)
def test_a_named_frame(line):
    frame = top(line)
    assert (frame.module, frame.function, frame.file, frame.line) == (
        "Notes",
        "draw()",
        "Page.m",
        12,
    )


def test_an_image_that_is_named_by_its_uuid():
    frame = top(f"0   AVFAudio   0x1b805da84 {UUID} + 10884")
    assert (frame.function, frame.image_offset) == (None, 10884)
    assert frame.build_id == "00112233445566778899aabbccddeeff"


@pytest.mark.parametrize(
    "line",
    [
        "0   ???   0000000000 0 + 0",
        "0   ???   0x6 0x0 + 6",
        "0   <translation info unavailable>   0x7001999b28 ???",
    ],
)
def test_a_frame_in_no_image(line):
    frame = top(line)
    assert (frame.module, frame.function, frame.image_offset) == (None, None, None)


def test_an_offset_with_no_name():
    frame = top("0   Notes   0x104012350 + 124")
    assert (frame.function, frame.function_offset) == (None, 124)


def test_a_stack_that_someone_has_shortened():
    crash = only(
        "0 CoreFoundation __exceptionPreprocess\n1 Notes -[Page show]\n7  Notes   main\n"
        "8 users have seen it\n"
    )
    assert names(crash.frames) == ["__exceptionPreprocess", "-[Page show]", "main"]


def test_a_numbered_list_is_no_stack():
    assert refusal("1 Install the_app\n2 Open Notes.app\n3 UIKit is not to blame\n")


def test_a_frame_that_several_threads_print_at_once_counts_once():
    frames = ["0   Notes   0x104012350 fail + 8\n"] * 3 + ["1   Notes   0x104012450 run + 8\n"] * 2
    assert names(only("".join(frames)).frames) == ["fail", "run"]


def test_the_symbol_tables_underscore_is_dropped():
    crash = only("0  libsystem_kernel.dylib  ___pthread_kill\n1  libsystem_c.dylib  _abort\n")
    assert names(crash.frames) == ["__pthread_kill", "abort"]


@pytest.mark.parametrize(
    "table",
    [
        "0\nlibobjc.A.dylib\nobjc_msgSend\n1\nNotes\nPage.m - Line 12\n-[Page show] + 12",
        "0\tlibobjc.A.dylib\nobjc_msgSend + 8\n1\tNotes\n-[Page show] (Page.m:12)",
        "0 | libobjc.A.dylib | objc_msgSend + 8\n1 | Notes | Page.m line 12-[Page show]",
        "0 | libobjc.A.dylib | objc_msgSend\n1 | Notes | Page.m line 12\n-[Page show]",
    ],
    ids=["cells", "two lines", "bars", "bars and lines"],
)
def test_a_table_copied_from_a_page(table):
    crash = only(f"Crashed: com.example.syncEXC_BAD_ACCESS 0x0000000000000010\n{table}")
    assert (crash.thread_name, crash.fault_address) == ("com.example.sync", 0x10)
    assert [(frame.module, frame.function, frame.line) for frame in crash.frames] == [
        ("libobjc.A.dylib", "objc_msgSend", None),
        ("Notes", "-[Page show]", 12),
    ]


def test_a_pages_title_is_a_frame_only_where_no_row_is_numbered():
    title = "Fatal Exception: NSRangeException\nPage.m - Line 12\n-[Page show] + 12\n"
    numbered = "0\nCoreFoundation\n__exceptionPreprocess\n"
    assert names(only(title + numbered).frames) == ["__exceptionPreprocess"]
    assert names(only(f"{title}main.m - Line 3\nmain + 3").frames) == ["-[Page show]", "main"]


def test_a_sample_of_a_running_process_is_no_stack():
    assert refusal("23 run  (in Notes) + 13  [0x1000]\n  23 wait  (in Notes) + 8  [0x2000]\n")


def test_a_python_extension_is_not_androids():
    crash = only(f"{HEADING}0   ink_state.so   0x144f2e8dc draw() + 76")
    assert (crash.platform, crash.os_name) == ("apple", None)


@pytest.mark.parametrize("name", ["<MyApp>", " <My App>", "  [redacted]", "  ***", "  (null)"])
def test_frames_of_an_app_whose_name_is_hidden(name):
    lines = [f"{n}{name}          0x10401235{n} -[Page show{n}] + 4362151{n}60\n" for n in range(7)]
    frames = only(HEADING + "".join(lines)).frames
    assert [(f.module, f.function) for f in frames] == [
        (None, f"-[Page show{n}]") for n in range(7)
    ]


def test_a_long_name_that_runs_into_the_address():
    frame = top("0   NotesForEveryoneWhoWritesByHand0x104012350     draw")
    assert (frame.module, frame.address) == ("NotesForEveryoneWhoWritesByHand", 0x104012350)


def test_an_address_with_only_the_start_of_its_image():
    assert top("0   Notes   0x104012350   0x104000000").image_offset == 0x12350


def test_a_gap_in_the_numbers_is_noted():
    crash = only(f"{HEADING}0  Notes  0x104012350 draw + 8\n...\n5  Notes  0x104012450 main + 8")
    assert crash.partial
    assert crash.notes == ["Some frames are left out of the backtrace."]
