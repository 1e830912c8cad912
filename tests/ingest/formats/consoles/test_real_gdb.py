"""What gdb itself prints for a program of ours."""

import os
import subprocess
from dataclasses import asdict

import pytest

from ingest.grouping import sign
from tests.ingest.formats.samples import names, only, refusal
from tests.support.needs import program

SOURCE = r"""
#include <assert.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static inline __attribute__((always_inline)) int dab(int *ink, const char *token) {
  return *ink + token[0];
}
int draw(int *ink, const char *token, char bracket, long first_long_name, long second_long_name) {
  const char *local = "#7  0x1000 in hunter2 ()";
  return dab(ink, token) + local[0];
}
void *paint(void *ink) {
  draw(ink, "hunter2) at secret.c:1", ')', 1, 2);
  return 0;
}
void give_up(int number) { abort(); }

int main(int count, char **words) {
  assert(strcmp(words[1], "assert") != 0);
  if (!strcmp(words[1], "handler")) signal(SIGSEGV, give_up);
  pthread_t thread;
  pthread_create(&thread, 0, paint, (void *)8);
  return pthread_join(thread, 0);
}
"""


@pytest.fixture(scope="module")
def gdb(tmp_path_factory):
    """Return a function that types commands into gdb, and gives all that it printed."""
    folder = tmp_path_factory.mktemp("gdb")
    (folder / "pen.c").write_text(SOURCE)
    compiler = program("clang-16", "clang", "gcc")
    subprocess.run([compiler, "-g", "-pthread", "pen.c", "-o", "pen"], cwd=folder, check=True)

    def run(*commands, core=()):
        return subprocess.run(
            [program("gdb"), "-nx", "-q", "-iex", "set debuginfod enabled off", "pen", *core],
            input="\n".join(commands) + "\n",
            cwd=folder,
            env=os.environ | {"DEBUGINFOD_URLS": "", "LC_ALL": "C"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=True,
            timeout=60,
        ).stdout

    return run


def assert_is_the_fault(crash):
    assert (crash.format, crash.signal, crash.process) == ("gdb", "SIGSEGV", "pen")
    top = [(f.function, f.file, f.line, f.is_inlined) for f in crash.frames[:3]]
    assert top == [
        ("dab", "pen.c", 9, True),
        ("draw", "pen.c", 13, False),
        ("paint", "pen.c", 16, False),
    ]
    assert not crash.partial
    assert "hunter2" not in str(asdict(crash))


@pytest.mark.parametrize("width", ["unlimited", "40"])
@pytest.mark.parametrize("command", ["bt", "bt full", "thread apply all bt full"])
def test_each_kind_of_backtrace(gdb, command, width):
    crash = only(gdb(f"set width {width}", "run fault", command))
    assert_is_the_fault(crash)
    assert len(crash.threads) == ("thread" in command)


def test_a_session_that_looks_around(gdb):
    commands = ["bt 2", "p $_siginfo._sifields._sigfault", "info registers", "up", "bt"]
    crash = only(gdb("run fault", *commands, "thread 1", "bt", "thread apply all bt", "continue"))
    assert_is_the_fault(crash)
    assert crash.fault_address == 8
    assert crash.arch in ("x86_64", "arm64")
    assert "main" in names(crash.threads[0].frames)


def test_a_core_file_signs_as_the_live_process_does(gdb):
    live = only(gdb("run fault", "bt", "generate-core-file pen.core"))
    dead = only(gdb("thread apply all bt", core=["pen.core"]))
    assert_is_the_fault(dead)
    assert sign(dead).key == sign(live).key


def test_the_fault_below_a_signal_handler_is_blamed(gdb):
    crash = only(gdb("run handler", "bt", "continue", "bt"))
    assert crash.signal == "SIGABRT"
    assert "<signal handler called>" in names(crash.frames)
    assert sign(crash).key == sign(only(gdb("run fault", "bt"))).key


def test_a_failed_assertion_gives_its_message(gdb):
    crash = only(gdb("run assert", "bt"))
    assert crash.message == """Assertion `strcmp(words[1], "assert") != 0' failed."""
    assert sign(crash).title.startswith("main")


def test_a_breakpoint_is_no_crash(gdb):
    assert "breakpoint" in refusal(gdb("break draw", "run fault", "bt"))
    assert_is_the_fault(only(gdb("break draw", "run fault", "bt", "continue", "bt")))
