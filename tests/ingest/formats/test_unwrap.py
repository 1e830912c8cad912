"""However a report is wrapped, it reads the same."""

import html
import json
import quopri
import textwrap
from functools import partial

import pytest

from tests.ingest.formats.samples import APPLE, IPS, LLDB, THREADTIME, TOMBSTONE, only, prefixed

TEXTS = {
    "tombstone": TOMBSTONE,
    "logcat": prefixed(THREADTIME, TOMBSTONE),
    "lldb": LLDB,
    "apple": APPLE,
}


def by_line(change):
    return lambda text: "\n".join(map(change, text.splitlines()))


def word_wrap(width, **options):
    return by_line(
        lambda line: "\n".join(
            textwrap.wrap(line, width, expand_tabs=False, replace_whitespace=False, **options)
        )
    )


def column_wrap(width):
    return by_line(lambda line: "\n".join(line[i : i + width] for i in range(0, len(line), width)))


WRAPPINGS = {
    "prose and fence": lambda text: f"It dies at start-up.\n\n```text\n{text}```\nAny idea?\n",
    "quote": lambda text: prefixed("> > ", text),
    "indent": lambda text: prefixed("    ", text),
    "html": lambda text: f"<details><pre><code>{html.escape(text)}</code></pre></details>",
    "br": lambda text: html.escape(text).replace("\n", "<br/>"),
    "markdown escapes": lambda text: text.replace("_", r"\_").replace("#", r"\#"),
    "colours": by_line(lambda line: f"\x1b[38;5;196m{line}\x1b[0m"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "adb on windows": lambda text: text.replace("\n", "\r\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "nbsp": lambda text: text.replace(" ", "\xa0"),
    "nul": lambda text: text + "\0" * 9,
    "ci": lambda text: prefixed("2026-03-04T10:11:12.1234567Z ", text),
    "json string": json.dumps,
    "json field": lambda text: json.dumps({"id": 1, "log": text}),
    "utf-8 bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 with no bom": lambda text: text.encode("utf-16-be"),
    "windows-1252": lambda text: text.replace("  ", " \xa0").encode("cp1252"),
}
LINE_WRAPPINGS = {
    "flutter": lambda text: prefixed("[  +12 ms] ", text),
    "compose": lambda text: prefixed("app-1  | ", text),
    "bullets": lambda text: prefixed("- ", text),
    "inline code": by_line(lambda line: f"`{line}`"),
    "smart quotes": lambda text: text.replace("'", "’"),
    "json lines": by_line(lambda line: json.dumps({"level": "F", "message": line})),
    "escaped in a log": lambda text: "error: " + json.dumps(text),
    "one line": lambda text: text.replace("\n", " "),
    "mail": word_wrap(72, break_long_words=False, break_on_hyphens=False),
    "quoted mail": lambda text: prefixed("> ", word_wrap(72, break_long_words=False)(text)),
    "terminal": column_wrap(80),
}


def essence(crash):
    frames = [
        (f.module, f.function, f.function_offset, f.address, f.build_id, f.line)
        for f in crash.frames
    ]
    return (
        crash.signal,
        crash.exception,
        crash.fault_address,
        crash.os_version,
        crash.process,
        frames,
    )


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_wrappings_of_any_report(wrapping):
    for text in (*TEXTS.values(), IPS):
        assert only(WRAPPINGS[wrapping](text)) == only(text)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("wrapping", LINE_WRAPPINGS)
def test_wrappings_of_lines(wrapping, name):
    assert essence(only(LINE_WRAPPINGS[wrapping](TEXTS[name]))) == essence(only(TEXTS[name]))


@pytest.mark.parametrize(
    "prefix",
    [
        THREADTIME,
        "2026-03-04 10:11:12.345678 +0100  5000  5000 F DEBUG   : ",
        "03-04 10:11:12.345 u0_a123  5000  5000 F DEBUG   : ",
        "1772615472.345  5000  5000 F DEBUG   : ",
        "    86.345  5000  5000 F DEBUG   : ",
        "03-04 10:11:12.345 F/DEBUG   ( 5000): ",
        "F/DEBUG   ( 5000): ",
        "F/DEBUG   : ",
        "F( 5000: 5000) ",
        "03-04 10:11:12.345: A/DEBUG(5000): ",
        "03-04 10:11:12.345 5000-5000/? A/DEBUG﹕ ",
        "2026-03-04 10:11:12.345  5000-5000  DEBUG    crash_dump64    A  ",
        "2026/03/04 10:11:12.345 5000 5000 Fatal DEBUG ",
        "03-04 10:11:12.345\tAcme Comet\tError\t5000\tDEBUG\t",
        "2026-03-04\t10:11:12.345\t5000\t5000\tF\t\tDEBUG\t\t",
        "  DEBUG  F  ",
        "10:11:12.345  A  ",
        "10:11:12.345 A ",
        "DEBUG crash_dump64 A ",
        "DEBUG   : ",
        f"logs/main.log:212:{THREADTIME}",
        f"\tLine 212: {THREADTIME}",
        "[DEBUG] ",
        "Mar  4 10:11:12 comet debuggerd[5000] <Error>: ",
    ],
)
def test_log_layouts(prefix):
    assert only(prefixed(prefix, TOMBSTONE)) == only(TOMBSTONE)


def test_the_long_and_process_layouts():
    long = by_line(lambda line: f"[ 03-04 10:11:12.345  5000: 5000 F/DEBUG    ]\n{line}\n")
    process = by_line(lambda line: f"F( 5000) {line}  (DEBUG)")
    assert only(long(TOMBSTONE)) == only(process(TOMBSTONE)) == only(TOMBSTONE)


def test_a_long_header_in_the_middle_of_another_layout():
    stray = "    [ 03-04 10:11:12.300   376:  376 W/         ]\n    debuggerd: handling request\n"
    assert only(stray + TEXTS["logcat"]) == only(TOMBSTONE)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("mark", ["`", "```"])
def test_code_marks_that_touch_the_report(mark, name):
    assert essence(only(f"{mark} {TEXTS[name].strip()}{mark}")) == essence(only(TEXTS[name]))


def test_a_code_mark_is_no_part_of_the_last_library():
    text = prefixed(THREADTIME, "#00 pc 00001234  /app/libink.so\n#01 pc 00002340  /app/libink.so`")
    assert [frame.module for frame in only(text).frames] == ["libink.so"] * 2


LIBRARY = "/data/app/~~aGVsbG8==/com.example.notes-d29ybGQ==/lib/arm64/libink.so"
FUNCTION = "ink::Canvas::draw(std::vector<ink::Point, std::allocator<ink::Point> > const&, int)"


@pytest.mark.parametrize(
    "frame",
    [
        f"    {LIBRARY} ({FUNCTION}+8, pc 1234)\n",
        f"    {LIBRARY}:4660 {FUNCTION}\n",
        f"    #00 pc 00001234  {LIBRARY} ({FUNCTION}+8)\n",
    ],
)
@pytest.mark.parametrize("width", [72, 80, 100, 120])
@pytest.mark.parametrize("wrap", [column_wrap, partial(word_wrap, break_long_words=False)])
def test_wrapped_frames_with_or_without_numbers(wrap, width, frame):
    crash = only(wrap(width)(f"SIGABRT Abort program\n{frame * 3}"))
    assert [(f.module, f.function, f.address) for f in crash.frames] == [
        ("libink.so", FUNCTION, 0x1234)
    ] * 3


def test_a_messages_own_line_break_is_kept():
    message = "the pen has run dry in the middle of a stroke on the second page\nof 2"
    assert only(f"Abort message: '{message}'\nbacktrace:\n").message == message


def test_a_wrapped_template_is_no_quote():
    frame = f"#00 pc 00001234  /app/libink.so ({FUNCTION}+8)\n"
    crash = only(column_wrap(frame.index("> const"))(frame * 2))
    assert [frame.function for frame in crash.frames] == [FUNCTION] * 2


@pytest.mark.parametrize("separator", ["", " "])
def test_frames_that_run_into_each_other(separator):
    frames = (f"#0{number} pc 00001234  {LIBRARY} (draw+8)" for number in range(3))
    assert [frame.function for frame in only(separator.join(frames)).frames] == ["draw"] * 3


def test_an_unknown_prefix():
    assert essence(only(prefixed("rig7~~ ", TOMBSTONE))) == essence(only(TOMBSTONE))


def test_prose_right_below_a_frame_is_not_joined_to_it():
    frame = "#00 pc 0000000000011234  /data/app/com.example.notes/lib/arm64/libink.so\n"
    crash = only(frame + "Lost connection to device.\n" + frame.replace("#00", "#01") + "Exited.\n")
    assert [(f.module, f.function) for f in crash.frames] == [("libink.so", None)] * 2


def test_accents_are_composed():
    assert only(LLDB.replace("Notes`", "Cafe\u0301`")).frames[2].module == "Caf\xe9"


def test_one_crash_in_a_long_log():
    noise = "03-04 10:11:12.345  600  600 I Tag: all is well\n" * 40_000
    assert only(noise + TEXTS["logcat"] + noise) == only(TOMBSTONE)


@pytest.mark.parametrize(
    ("prose", "suggestion"),
    [
        ("Dies on the iOS 26.4 beta.", ("iOS", "26.4 beta")),
        ("Since iOS 26.4 Beta 1 we get this:", ("iOS", "26.4 beta 1")),
        ("iOS 26.3 is fine, but iPadOS 26.4 dies.", ("iPadOS", "26.4")),
        ("It also dies on Android 16.", (None, None)),
        ("See iPhoneOS26.4.sdk", (None, None)),
    ],
)
def test_prose_suggests_an_os(prose, suggestion):
    crash = only(f"{prose}\n\n{LLDB}")
    assert (crash.suggested_os_name, crash.suggested_os_version) == suggestion
    assert crash.os_version is None


def test_a_stated_os_needs_no_suggestion():
    assert only(f"Seen on Android 12.\n{TOMBSTONE}").suggested_os_version is None


def with_thread_name(name):
    return TOMBSTONE.replace("Worker-2", name)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_each_documented_encoding_keeps_its_letters(encoding):
    assert only(with_thread_name("Größe").encode(encoding)).thread_name == "Größe"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_letter_beyond_ascii_may_come_late_in_a_log(encoding):
    chatter = "03-04 10:11:12.300   376   376 I Player  : buffered another 4096 frames\n" * 5_000
    assert only((chatter + with_thread_name("Größe")).encode(encoding)).thread_name == "Größe"


def test_utf_8_with_stray_bytes_stays_utf_8():
    log = b"dumped: \xff\x81\x9d\n" + with_thread_name("模型").encode()
    assert only(log).thread_name == "模型"


def test_a_log_that_is_padded_with_nul_is_no_binary():
    assert only(with_thread_name("Größe").encode() + bytes(50_000)).thread_name == "Größe"


def test_quoted_printable_keeps_letters_beyond_ascii():
    text = with_thread_name("Größe")
    assert only(quopri.encodestring(text.encode())) == only(text)
