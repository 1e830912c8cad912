"""Signing exceptions, hangs and terminations for memory."""

from dataclasses import replace

import pytest

from ingest.crash import FrameStatus, Kind
from ingest.grouping import Rules, hash_trace, sign
from tests.ingest.formats.samples import only
from tests.support.builds import add_builds
from tests.support.crashes import crash as store
from tests.support.crashes import settle
from tests.support.sentry_events import (
    LIBC,
    LIBC_LOAD,
    LOAD,
    MAPPING,
    anr,
    bare,
    java,
    java_frames,
    ndk,
    script,
    watchdog,
)

TOTAL = "com.shop.Cart.total:10"
CLICK = ["com.shop.Page.onClick:5", "android.view.View.performClick", "android.os.Looper.loop"]


def signed(sent, rules=None):
    return sign(only(bare(sent)), rules)


def test_an_exception_is_its_type_and_the_app_s_top_frame():
    first = signed(java("java.util.ArrayList.get", TOTAL, *CLICK, value="No item for Ann"))
    later = java(
        "jdk.internal.Checks.index",
        "java.util.ArrayList.get",
        "com.shop.Cart.total:14",
        value="Bob",
    )

    assert first.title == "IllegalStateException in Cart.total"
    assert (first.weak, first.provisional) == (False, False)
    assert signed(later).key == first.key


@pytest.mark.parametrize(
    "other",
    [
        java(TOTAL, name="java.lang.NullPointerException"),
        java("com.shop.Cart.clear:10"),
        java("com.bank.Cart.total:10"),
        java("java.util.ArrayList.get", TOTAL),
    ],
    ids=["type", "method", "package", "call"],
)
def test_different_exceptions_stay_apart(other):
    assert signed(other).key != signed(java(TOTAL)).key


def test_lambdas_lose_their_numbers_and_synthetic_frames_are_skipped():
    first = java("com.shop.Cart.total$lambda$3")
    later = java("com.shop.Cart$$ExternalSyntheticLambda0.run", "com.shop.Cart.total$lambda-7")

    assert signed(first).key == signed(later).key


def test_with_no_frame_of_the_app_the_message_counts():
    keys = [
        signed(java("android.view.ViewRootImpl.setView", "android.os.Looper.loop", value=value)).key
        for value in ("Bad token 0x1f", "Bad token 0x2e", "Window leaked")
    ]

    assert keys[0] == keys[1] != keys[2]


def test_a_project_s_patterns_apply_to_java():
    rules = Rules.extended(skip="com.shop.Checks.*")

    assert signed(java("com.shop.Checks.that", TOTAL), rules).key == signed(java(TOTAL)).key


def test_a_java_recursion_is_its_cycle_wherever_it_ran_out():
    turn = ["com.shop.Tree.walk", "com.shop.Tree.visit"]
    name = "java.lang.StackOverflowError"

    first, second = (signed(java(*frames * 30, name=name)) for frames in (turn, turn[::-1]))

    assert first.key == second.key


def test_obfuscated_names_count_only_with_their_line():
    first, second = (only(bare(java(f"a.b.c:{line}"))) for line in (1, 2))

    assert sign(first).key != sign(second).key
    assert hash_trace(first) != hash_trace(second)


def test_a_short_class_name_alone_is_no_sign_of_obfuscation():
    assert signed(java("com.shop.Db.open:1")).key == signed(java("com.shop.Db.open:2")).key


def test_two_releases_become_one_issue_when_their_mappings_arrive(project):
    releases = {"a.b": MAPPING, "c.d": "7" + MAPPING[1:]}
    for name, mapping in releases.items():
        stored = store(project, bare(java(f"{name}.a:1", *CLICK, name=f"{name}e", mapping=mapping)))
        assert stored.signature.provisional
    assert project.issues.count() == 2

    for name, mapping in releases.items():
        text = f"com.shop.Cart -> {name}:\n    1:1:int total():10:10 -> a\ncom.shop.Empty -> {name}e:\n"
        add_builds(text.encode(), name=f"proguard/{mapping}.txt")
    settle()

    assert {crash.issue.title for crash in project.crashes.all()} == {"Empty in Cart.total"}
    assert len({crash.issue_id for crash in project.crashes.all()}) == 1


def test_javascript_with_names_needs_no_message():
    first = signed(script(("map", "native"), "total", "render", value="No item for Ann"))

    assert first.title == "TypeError in total"
    assert signed(script(("map", "native"), "total", value="No item for Bob")).key == first.key


@pytest.mark.parametrize("top", ["anonymous", "?", "t"])
def test_javascript_without_names_is_told_apart_by_its_message(top):
    first, second = (
        signed(script(top, "dispatch", value=f"{name} is undefined")) for name in ("cart", "user")
    )

    assert first.key != second.key
    assert (first.title, first.provisional) == ("TypeError in dispatch: cart is undefined", False)


def test_dart_s_own_frames_are_not_the_bug():
    setting = ("State.setState", "package:flutter/src/widgets/framework.dart")
    first, second = (
        signed(script(setting, name, platform="dart")) for name in ("Cart.load", "Menu.load")
    )

    assert first.key != second.key
    assert first.title == "TypeError in Cart.load"


def test_dart_that_was_resolved_from_addresses_follows_dart_s_rules():
    crash = replace(only(bare(ndk(LOAD, LOAD + 8))), kind=Kind.EXCEPTION, exception="StateError")
    places = [
        ("List.first", "org-dartlang-sdk:///sdk/lib/core/list.dart"),
        ("Cart.load", "/shop/cart.dart"),
    ]
    for frame, (frame.function, frame.file) in zip(crash.frames, places, strict=True):
        frame.status = FrameStatus.RESOLVED

    assert sign(crash).title == "StateError in Cart.load"


def test_a_hang_is_the_app_s_top_frame_whatever_it_waits_for():
    read = {
        "instruction_addr": hex(LIBC_LOAD),
        "function": "read",
        "package": LIBC,
        "platform": "native",
    }
    first = signed(anr(read, *java_frames("java.io.File.read", TOTAL, *CLICK)))

    assert first.title == "Hang in Cart.total"
    assert signed(anr(*java_frames("java.lang.Thread.sleep", TOTAL))).key == first.key
    assert signed(anr(*java_frames("java.lang.Thread.sleep", *CLICK))).key != first.key


def test_a_hang_with_none_of_the_app_s_frames_is_weak():
    idle = java_frames("android.os.MessageQueue.nativePollOnce", "android.os.Looper.loop", TOTAL)

    signature = signed(anr(*idle))

    assert (signature.title, signature.weak) == ("Hang with the main thread idle", True)


def test_terminations_for_memory_are_one_weak_issue():
    signature = signed(watchdog())

    assert signature.weak
    assert "memory" in signature.title


@pytest.mark.parametrize("frames", [0, 5])
def test_kinds_never_share_a_signature_or_a_trace(frames):
    crash = only(bare(ndk()))
    copies = [replace(crash, kind=kind, frames=crash.frames[:frames]) for kind in Kind]

    assert len({sign(copy).key for copy in copies}) == len(Kind)
    assert len({hash_trace(copy) for copy in copies}) == len(Kind)
