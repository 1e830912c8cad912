"""Which crashes are at one site."""

from dataclasses import replace

import pytest

from ingest.crash import Addressing, Crash, Frame, FrameStatus, InlinedCall, Kind, Language
from ingest.grouping import sign_stack, site_of
from ingest.issues.variants.naming import find_or_create_variants


def frame(function, line=None, offset=None, **fields):
    fields.setdefault("module", "libapp.so")
    fields.setdefault("file", "/src/codec.cpp" if line else None)
    return Frame(function=function, line=line, function_offset=offset, **fields)


def libc(function):
    return frame(function, offset=8, module="libc.so", path="/system/lib64/libc.so")


def unnamed(offset, **fields):
    return frame(None, build_id="ab" * 20, image_offset=offset, **fields)


def built(line, offset):
    return frame("decode", line, offset, status=FrameStatus.RESOLVED)


def java(function, line):
    return Frame(function=function, file="Cart.kt", line=line, language=Language.JAVA)


def site(*frames, **fields):
    fields = {"addressing": Addressing.ELF, "arch": "arm64", "signal": "SIGSEGV"} | fields
    crash = Crash(format="test", frames=list(frames), **fields)
    return site_of(sign_stack(crash))


def aborted(*frames, message="bad schema"):
    return site(libc("abort"), *frames, signal="SIGABRT", message=message)


def thrown(*frames):
    return site(*frames, kind=Kind.EXCEPTION, signal=None, exception="java.lang.Error")


PLAY, MAIN = frame("play", 10), frame("main_loop", 20)
BYTES = frame("acme::Buffer::extent", 21)
SAME = {
    "deeper callers": (site(BYTES, PLAY, MAIN), site(BYTES, PLAY, frame("other", 5))),
    "the caller's line": (site(BYTES, PLAY), site(BYTES, frame("play", 11))),
    "a folder": (site(BYTES, PLAY), site(replace(BYTES, file="C:\\ci\\codec.cpp"), PLAY)),
    "a namespace": (
        site(BYTES, frame("acme::Player::play", 10)),
        site(frame("acme::rt::Buffer::extent", 21), frame("acme::rt::Player::play", 10)),
    ),
    "a namespace, with no line": (
        site(frame("acme::Session::bind", offset=9)),
        site(frame("acme::rt::Session::bind", offset=9)),
    ),
    "inlining": (
        site(BYTES, PLAY),
        site(replace(PLAY, inlined=[InlinedCall(BYTES.function, BYTES.file, BYTES.line)])),
    ),
    "the OS's frames": (site(libc("memcpy"), PLAY), site(libc(None), PLAY, MAIN)),
    "a return address": (
        site(libc("memcpy"), frame("play", offset=20)),
        site(libc("memcpy"), frame("play", offset=24), addressing=Addressing.LOADED),
    ),
    "a check's callers": (aborted(BYTES, PLAY), aborted(BYTES, MAIN)),
    "an exception's callers": (
        thrown(java("com.acme.Cart.total", 7), java("com.acme.Cart.pay", 30)),
        thrown(java("com.acme.Cart.total", 7), java("com.acme.Cart.show", 50)),
    ),
    "a line that moved": (site(built(42, 8)), site(built(57, 8))),
    "code that moved": (site(built(42, 8)), site(built(42, 64))),
    "a copy with no line": (site(frame("decode", offset=8)), site(built(42, 8))),
}
DIFFERENT = {
    "lines": (site(frame("decode", 42, 8)), site(frame("decode", 43, 8))),
    "callers": (site(BYTES, frame("Conv::run", 1)), site(BYTES, frame("Gemm::run", 1))),
    "offsets": (site(frame("decode", offset=8)), site(frame("decode", offset=12))),
    "addresses": tuple(site(unnamed(at, function_start=0x100)) for at in (0x104, 0x108)),
    "architectures": (site(built(42, 8)), site(built(43, 8), arch="arm")),
    "calls of memcpy": (site(libc("memcpy"), PLAY), site(libc("memcpy"), frame("play", 11))),
    "calls of a helper that aborts": (
        aborted(BYTES, PLAY, message=None),
        aborted(BYTES, frame("play", 11), message=None),
    ),
    "an exception's lines": tuple(thrown(java("com.acme.Cart.total", n)) for n in (7, 8)),
    "signals with no stack": (site(), site(signal="SIGBUS")),
}


def variant_ids(project, *sites):
    return [find_or_create_variants(project, [each])[each] for each in sites]


@pytest.mark.parametrize("name", SAME)
def test_this_makes_no_other_variant(project, name):
    first, second = variant_ids(project, *SAME[name])
    assert first == second


@pytest.mark.parametrize("name", DIFFERENT)
def test_these_tell_variants_apart(project, name):
    assert len(set(find_or_create_variants(project, DIFFERENT[name]).values())) == 2


def test_a_line_that_moves_to_its_neighbours_number_keeps_its_variant(project):
    before = variant_ids(project, site(built(42, 8)), site(built(43, 20)))
    assert variant_ids(project, site(built(43, 8)), site(built(44, 20))) == before


def test_titles():
    assert site(BYTES, PLAY).title == "acme::Buffer::extent at codec.cpp:21 from play"
    assert site(frame("decode", offset=8)).title == "decode+8"
    assert site(unnamed(0x104), PLAY).title == "libapp.so+0x104 from play"
    assert thrown(java("com.acme.Cart.total", 7)).title == "Cart.total at Cart.kt:7"
