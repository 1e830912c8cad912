"""Inlined calls as GCC 12 names them at -O2, with no scope."""

import pytest

from ingest.crash import Frame, FrameStatus, InlinedCall
from ingest.grouping import sign
from tests.ingest.grouping.stacks import crash

HEADER = "/usr/include/c++/12/bits/invoke.h"
LAMBDA = InlinedCall("operator()", "/src/shop.cpp", 9)


def signature(*inlined, inside):
    frame = Frame("libshop.so", function=inside, image_offset=0x40, status=FrameStatus.RESOLVED)
    frame.inlined = list(inlined)
    return sign(crash(frame, "libshop.so`shop::run()"))


def standard(function):
    return InlinedCall(function, HEADER, 61)


@pytest.mark.parametrize(
    ("callers", "inside"),
    [
        ([], "shop::pay(int)"),
        ([standard("__invoke_impl<void, shop::pay(int)::<lambda()>&>")], "std::_Function_handler"),
        ([standard("operator()")], "std::thread::_Run<std::tuple<shop::pay(int)::'lambda0'()>>()"),
        ([InlinedCall("each<shop::pay<A, B<C> >(int, X)::<lambda(int)> >")], "shop::run_all()"),
    ],
    ids=["called directly", "std::function", "std::thread", "the app's template"],
)
def test_a_lambda_is_signed_as_clang_names_it(callers, inside):
    found = signature(LAMBDA, *callers, inside=inside)
    assert found.title == "shop::pay::{closure}"
    assert found.key == signature(inside="shop::pay(int)::$_0::operator()() const").key


def test_a_call_operator_of_unknown_type_counts_by_its_address():
    found = signature(LAMBDA, standard("__invoke<Job>"), inside="std::_Function_handler")
    assert "operator" not in found.title
    assert "address stands in" in found.decisions[0].reason


def test_the_standard_library_is_skipped_without_its_namespace():
    found = signature(standard("push_back"), inside="shop::pay(int)")
    assert found.title == "shop::pay"
