import pytest

from ingest.grouping import sign
from tests.ingest.formats.consoles.samples import TERMINATING
from tests.ingest.formats.samples import only, refusal

MESSAGE = TERMINATING.removeprefix("libc++abi: ").strip()


@pytest.mark.parametrize(
    "text",
    [
        TERMINATING,
        f"2026-03-04 10:11:12.345 Notes[4100:77] {TERMINATING}",
        f"E/libc++abi( 4100): {MESSAGE}\n",
        f"It says `{TERMINATING.strip()}` and closes.\n",
    ],
)
def test_a_line_alone_is_a_crash(text):
    crash = only(text)
    assert (crash.message, crash.frames, crash.partial) == (MESSAGE, [], True)


def test_libstdcxx_and_the_shell():
    crash = only(
        "terminate called after throwing an instance of 'std::runtime_error'\n"
        "  what():  out of ink\nAborted (core dumped)\n"
    )
    assert crash.signal == "SIGABRT"
    assert sign(crash).key == sign(only(TERMINATING)).key


@pytest.mark.parametrize(
    "text",
    [
        "libc++abi: terminating",
        "libc++abi.dylib: terminating with uncaught exception of type NSException",
        "libc++abi.dylib: terminate called throwing an exception",
        "terminate called without an active exception",
    ],
)
def test_a_line_that_gives_no_reason_is_weak(text):
    assert sign(only(text)).weak


def test_other_things_terminate_too():
    assert refusal("worker: terminating\n")


@pytest.mark.parametrize(
    "words", ["Pure virtual function called!", "terminate_handler unexpectedly threw an exception"]
)
def test_the_runtimes_other_last_words(words):
    assert only(f"libc++abi: {words}\n").message == words
