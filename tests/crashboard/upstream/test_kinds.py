"""Findings, owners and reports for what SDKs send."""

import pytest

from crashboard.upstream.findings.rules import findings_for
from crashboard.upstream.issue_report import build_issue_report
from crashboard.upstream.owners import chain
from crashboard.upstream.reports.content import Report
from ingest.crash import Frame, Trust
from tests.ingest.formats.samples import only
from tests.ingest.grouping.stacks import crash
from tests.support.crashes import crash as store
from tests.support.envelopes import dump
from tests.support.minidumps import true_dump
from tests.support.sentry_events import (
    MAPPING,
    anr,
    bare,
    enveloped,
    event,
    java,
    java_frames,
    script,
    watchdog,
)

TOTAL = "com.example.Cart.total:10"


@pytest.mark.parametrize(
    ("sent", "kinds"),
    [
        (java(TOTAL), ["uncaught_exception"]),
        (
            java(TOTAL, name="java.lang.NullPointerException"),
            ["null_dereference", "uncaught_exception"],
        ),
        (java(TOTAL, name="java.lang.OutOfMemoryError"), ["out_of_memory", "uncaught_exception"]),
        (
            java(TOTAL, name="java.lang.StackOverflowError"),
            ["stack_overflow", "uncaught_exception"],
        ),
        (java(*[TOTAL] * 60, value="double free"), ["uncaught_exception"]),
        (
            script("f", value="Cannot read property 'id' of undefined"),
            ["null_dereference", "uncaught_exception"],
        ),
        (anr(*java_frames(TOTAL)), ["hang"]),
        (anr(*java_frames("android.os.MessageQueue.nativePollOnce")), ["hang", "idle_stack"]),
        (watchdog(), ["out_of_memory"]),
    ],
    ids=range(9),
)
def test_findings(sent, kinds):
    assert [finding.kind for finding in findings_for(only(bare(sent)))] == kinds


@pytest.mark.parametrize(
    ("sent", "owners"),
    [
        (java("android.view.View.setId", TOTAL), ["Your app"]),
        (java("org.tensorflow.lite.Interpreter.run", TOTAL), ["LiteRT", "Your app"]),
        (
            anr(
                {
                    "function": "transact",
                    "package": "/system/lib64/libbinder.so",
                    "platform": "native",
                },
                *java_frames(TOTAL),
            ),
            ["Your app", "Android"],
        ),
        (watchdog(), ["Your app"]),
    ],
    ids=range(4),
)
def test_owners(sent, owners):
    assert [owner.name for owner in chain(only(bare(sent)))] == owners


def test_an_exception_s_report(project):
    sent = java("com.shop.Cart.<init>:10", value="No cart for ann@example.com", mapping=MAPPING)

    report = build_issue_report(store(project, bare(sent)).issue)

    assert report.title.startswith("IllegalStateException in Cart.")
    assert "Exception backtrace" in report.report
    assert "#00 com.shop.Cart.<init>" in report.report
    assert "No cart for <email>" in report.report
    assert "???" not in report.report


def test_nothing_of_the_user_the_log_or_the_dump_goes_upstream(project):
    data = true_dump().changed(annotations={"scene": "private-annotation"})
    sent = event(
        "native",
        user={"id": "private-install"},
        tags={"plan": "private-tag"},
        environment="private-environment",
        breadcrumbs=[{"message": "private-breadcrumb"}],
    )

    report = build_issue_report(store(project, enveloped(sent, dump(data))).issue)

    assert "SIGSEGV" in report.report
    assert "private-" not in repr(report)


def test_a_walk_that_went_astray_shows_no_word_of_memory():
    astray = Frame(address=0x64726F7773736170, trust=Trust.FRAME_POINTER)

    document = Report(crash("libapp.so`decode", astray), "decode").document()

    assert "#01 ???" in document
    assert "6472" not in document


def test_a_scripts_frame_has_its_column():
    frame = Frame(function="f", file="main.jsbundle", line=1, column=482)
    assert "f (main.jsbundle:1:482)" in Report(crash(frame), "f").document()
