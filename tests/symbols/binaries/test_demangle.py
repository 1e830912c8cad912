import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from symbols.binaries.demangle.names import TimeBudgetError, demangle, time_budget
from tests.support import runaway_names


@pytest.mark.parametrize(
    ("symbol", "readable"),
    [
        ("_ZN6crashy5Model3runEi", "crashy::Model::run(int)"),
        ("__ZN6crashy5Model3runEi", "crashy::Model::run(int)"),
        ("___Z4loadv_block_invoke", "invocation function for block in load()"),
        ("_Z4loadv.cold.1", "load() (.cold.1)"),
        ("__dl__Z4loadv", "__dl_load()"),
        ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("_RNvC6crashy4load", "crashy::load"),
        ("$s6Crashy4loadyyF", "Crashy.load() -> ()"),
    ],
)
def test_mangled_names_become_readable(symbol, readable):
    assert demangle(symbol) == readable


@pytest.mark.parametrize(
    "name",
    ["", "main", "i", "_start", "_Zx", "-[Model run]", "__dl_abort", "_Z1é", "_Z1f\0v", "_Z\ud800"],
)
def test_other_names_stay_as_they_are(name):
    assert demangle(name) == name


def test_an_endless_name_is_not_given_to_the_native_demangler():
    name = "_Z1f" + "P" * 1_000_000 + "i"
    assert demangle(name) == name


def test_a_line_end_in_a_name_does_not_shift_the_answers():
    assert [demangle("_Z3a\nbv"), demangle("_Z4nextv")] == ["_Z3a\nbv", "next()"]


@pytest.mark.parametrize("write", [runaway_names.cxx, runaway_names.rust, runaway_names.swift])
def test_a_name_is_spelled_out_only_while_that_stays_small(write):
    assert len(demangle(write(6))) > 1.9 * len(demangle(write(5))) > len(write(5))
    assert demangle(write(23)) == write(23)


@pytest.mark.parametrize("opening", ["_Z1fP", "_Z1fF", "_ZZ", "_Z1fIJ", "_RINvC1a1fR", "_TtM"])
def test_the_deepest_nesting_does_no_harm(opening):
    name = opening + opening[-1] * 8000
    assert demangle(name) == name


def test_an_allowance_ends_a_run_of_runaway_names_and_spoils_no_other():
    with time_budget(0.1):
        demangle(runaway_names.cxx(36, "first"))
        with pytest.raises(TimeBudgetError):
            demangle("_Z6honestv")
    assert demangle("_Z6honestv") == "honest()"


def test_a_child_that_is_killed_from_outside_is_no_verdict_on_a_name():
    demangle("_Z6beforev")
    children = psutil.Process().children()
    (child,) = (each for each in children if "demangle/child.py" in " ".join(each.cmdline()))
    child.kill()
    assert demangle("_Z5afterv") == "after()"


def test_threads_and_forked_processes_get_their_own_answers():
    demangle("_Z6parentv")
    numbers = range(1000, 3000)
    names = [f"_Z5f{number}v" for number in numbers]
    with multiprocessing.get_context("fork").Pool(2) as forked, ThreadPoolExecutor(4) as threads:
        theirs = forked.map_async(demangle, names)
        ours = list(threads.map(demangle, names))
        assert ours == theirs.get() == [f"f{number}()" for number in numbers]
