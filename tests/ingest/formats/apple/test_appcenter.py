import pytest

from tests.ingest.formats.samples import only, refusal

ROWS = [
    ("libsystem_c.dylib", "abort"),
    ("Notes", "-[Page show] Page.m:12"),
    ("UIKitCore", "UIApplicationMain"),
]


@pytest.mark.parametrize("between", [" ", "\t", "\n"])
def test_a_stack_copied_from_the_page(between):
    stack = "\n".join(between.join(row) for row in ROWS)
    crash = only(f"It crashes at launch.\nSIGABRT\n{stack}\nThread 1\n{stack}\n")
    assert (crash.format, crash.signal) == ("appcenter", "SIGABRT")
    assert [(frame.module, frame.function, frame.line) for frame in crash.frames] == [
        ("libsystem_c.dylib", "abort", None),
        ("Notes", "-[Page show]", 12),
        ("UIKitCore", "UIApplicationMain", None),
    ]


def test_the_issue_that_it_files():
    crash = only(
        "### Stacktrace ###\n\nPage.show() (Page.swift:12);My Notes\n\n"
        "### Reason ###\n\nSIGTRAP\n\n### Link to App Center ###\n"
    )
    (frame,) = crash.frames
    assert (crash.signal, frame.module, frame.function) == ("SIGTRAP", "My Notes", "Page.show()")


@pytest.mark.parametrize(
    "text",
    [
        "Foundation\nUIKit\nlibz.dylib\nlibc++.dylib\nCoreData\nAVFoundation\nMapKit\nlibxml2.dylib",
        "import Foundation\nimport UIKit\nimport os_log\n",
        "Foundation yes\nUIKit no\nMetal no\n",
        "libink.dylib _draw\nlibink.dylib _erase\nlibink.dylib _fill\n",
    ],
    ids=["linked libraries", "imports", "table", "symbols"],
)
def test_a_list_of_libraries_is_no_stack(text):
    assert refusal(text)
