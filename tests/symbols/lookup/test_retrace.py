"""From obfuscated Java frames to the source, by a mapping."""

import codecs

import pytest

from symbols.binaries import file_types, mapping_table
from symbols.binaries.contents import RefusalError
from symbols.binaries.mapping_table import MappingTable
from symbols.lookup.retrace import JavaFrame, Retracer
from tests.support import java_app, needs

TEXT = java_app.MAPPING.read_bytes()
PLAYER = "com.example.Player"


@pytest.fixture
def read(tmp_path):
    def read(text=TEXT):
        assert file_types.is_mapping(text[: file_types.HEAD_BYTES])
        (tmp_path / "mapping").write_bytes(text)
        return Retracer(MappingTable(memoryview(mapping_table.convert(tmp_path / "mapping"))))

    return read


@pytest.mark.parametrize(
    ("method", "line", "function", "original_line"),
    [
        ("a", 4, "play", 41),
        ("a", 7, "stop", 60),
        ("<init>", 4, "<init>", 4),
        ("e", 33, "close", 33),
        ("e", None, "close", None),
        ("e", 1 << 70, "close", None),
        ("c", 5, "seek", None),
        ("f", None, "measure", None),
        ("toString", 12, "toString", 12),
    ],
)
def test_a_method_gets_its_name_and_line(read, method, line, function, original_line):
    retraced = read().frame(JavaFrame("a.a", method, line, "SourceFile"))
    assert retraced == ([(f"{PLAYER}.{function}", "Player.kt", original_line)], ())


@pytest.mark.parametrize(
    "text", [TEXT, TEXT.replace(b"\n", b"\r\n"), codecs.BOM_UTF8 + TEXT, b"\n" + TEXT.strip()]
)
def test_inlined_calls_have_their_own_classes_and_files(read, text):
    assert read(text).frame(JavaFrame("a.a", "a", 2)).calls == [
        ("com.example.Checks.require", "Preconditions.kt", 11),
        (f"{PLAYER}.play", "Player.kt", 40),
    ]


@pytest.mark.parametrize(
    ("method", "line", "candidates"),
    [
        ("a", None, ["play", "stop"]),
        ("a", 50, ["play", "stop"]),
        ("b", 3, ["pause", "resume"]),
        ("d", 22, ["rewind", "skip"]),
    ],
)
def test_of_several_methods_none_is_picked(read, method, line, candidates):
    retraced = read().frame(JavaFrame("a.a", method, line))
    assert retraced.calls == [(f"{PLAYER}.{method}", "Player.kt", None)]
    assert retraced.candidates == tuple(f"{PLAYER}.{name}" for name in candidates)


def test_the_wrapper_of_a_lambda_is_left_out(read):
    assert read().frame(JavaFrame("a.b", "run", 2)).calls == [
        ("com.example.MainActivity.onCreate$lambda$0", "MainActivity.kt", 19)
    ]


@pytest.mark.parametrize(
    ("thrown", "top"),
    [("java.lang.NullPointerException", f"{PLAYER}.measure"), ("a.c", "com.example.Track.length")],
)
def test_a_null_receiver_is_the_fault_of_the_caller(read, thrown, top):
    assert read().frame(JavaFrame("a.a", "f", 1), thrown=thrown).calls[0].function == top


@pytest.mark.parametrize(
    ("callee", "line"), [(JavaFrame("a.e", "a", 2), 91), (JavaFrame("a.a", "a", 2), None)]
)
def test_an_outline_tells_its_caller_s_line(read, callee, line):
    assert read().frame(JavaFrame("a.a", "g", 1), callee=callee).calls[0].line == line


def test_a_file_is_kept_only_if_it_is_real(read):
    retracer = read(b"com.example.Old -> a:\n    5:6:void run() -> a\n")
    for printed, file in (("Old.java", "Old.java"), ("SourceFile", None)):
        assert retracer.frame(JavaFrame("a", "a", 5, printed)).calls[0].file == file


def test_a_class_that_is_absent_or_listed_twice_is_not_renamed(read):
    retracer = read(TEXT + b"com.example.Other -> a.c:\n")
    assert retracer.class_name("a.d") == "com.example.PlaybackException"
    for name in ("a.c", "a", "z", "", "\ud800"):
        assert retracer.class_name(name) is None
        assert retracer.frame(JavaFrame(name, "a", 1)) is None


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEXT[: TEXT.index(b"void stop") + 5], "truncated or damaged at line 10"),
        (b"# compiler: R8\n", "lists no classes"),
    ],
)
def test_a_broken_mapping_is_refused(read, text, reason):
    with pytest.raises(RefusalError, match=reason):
        read(text)


def test_a_real_mapping_agrees_with_symbolic_reading_it_whole(read):
    from symbolic.proguard import ProguardMapper

    path = needs.corpus("../cases/public/android/proguard.txt")
    retracer, whole = read(path.read_bytes()), ProguardMapper.open(str(path))
    compared = 0
    for text in path.read_text().splitlines():
        if text.endswith(":"):
            class_name = text.split()[-1].removesuffix(":")
        elif text.strip()[0].isdigit():
            method, line = text.split()[-1], int(text.split(":")[1])
            retraced = retracer.frame(JavaFrame(class_name, method, line))
            if retraced.calls[-1].line:
                assert {(call.function, call.line) for call in retraced.calls} == {
                    (f"{frame.class_name}.{frame.method}", frame.line)
                    for frame in whole.remap_frame(class_name, method, line)
                }
                compared += 1
    assert compared > 4000
