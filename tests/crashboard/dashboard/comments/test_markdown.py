"""What a comment's text becomes in the page."""

from textwrap import indent

import pytest
from django.utils.html import escape

from crashboard.dashboard.comments.markdown import to_html
from tests.support.crashes import backtrace, crash, tombstone

REL = 'rel="nofollow noopener noreferrer"'


def link(url, label=None):
    return f'<a href="{url}" {REL}>{label or url}</a>'


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**a** *b* _c_ ~~d~~", "<strong>a</strong> <em>b</em> <em>c</em> <s>d</s>"),
        ("***a***, __two words__", "<em><strong>a</strong></em>, <strong>two words</strong>"),
        ("**Not `a_b` (yet)**.", "<strong>Not <code>a_b</code> (yet)</strong>."),
        ("这是**重点**内容", "这是<strong>重点</strong>内容"),
        ("one\r\ntwo", "one<br>\ntwo"),
        ("`Foo`s and `b`", "<code>Foo</code>s and <code>b</code>"),
        ("[fix](https://example.com/1)", link("https://example.com/1", "fix")),
        ("[me](mailto:a@example.com)", link("mailto:a@example.com", "me")),
        ("<http://example.com>", link("http://example.com")),
        (
            "(at https://example.com/__a__/b_(c)).",
            f"(at {link('https://example.com/__a__/b_(c)')}).",
        ),
        ("https://example.com/?a=1&b=2, so", f"{link('https://example.com/?a=1&amp;b=2')}, so"),
        ("![shot](https://example.com/a.png)", link("https://example.com/a.png", "shot")),
        ("![](https://example.com/a.png)", link("https://example.com/a.png")),
        (
            "[![a](https://example.com/a)](https://example.com/b)",
            link("https://example.com/b", "a"),
        ),
    ],
)
def test_inline_markdown(text, html):
    assert to_html(text) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "<!-- gone? -->",
        "[a](javascript:alert(1)) [b](JaVaScRiPt:x) [c](file:///etc) [d](//example.com) [e](/logout/)",
        "![a](data:image/png;base64,AAAA) <javascript:alert(1)>",
        "std::vector<int> and <std::string>",
        "__cxa_throw in __func__, __FILE__ and ___lldb_unnamed_symbol12",
        "_objc_msgSend on size_, in __cxa_throw from __PRETTY_FUNCTION__",
        "a*b*c, 2**8 + 3**4 and (a)*(b)*(c)",
        "char *p, *q; char **argv, char** envp",
        "*p = (Foo*)q",
        "*ptr is a char*",
        "void (*)(Foo*, Bar*) /*unused*/",
        "handlers[i](event); p = &reg;",
        "[ERROR]: failed",
        "App`main calls libc.dylib`abort",
        "#12 is the same, @ann_b_",
        "*** Terminating app due to uncaught exception ***",
    ],
)
def test_html_unsafe_links_and_code_stay_as_typed(text):
    assert to_html(text) == f"<p>{escape(text)}</p>\n"


@pytest.mark.parametrize(
    "stack",
    [
        "#00 pc 00001000  libapp.so (__f__+8)\n#01 pc 00001100  libapp.so (g(char*, int*)+8)\n",
        "#0 0x4f2a in __f__ a.cpp:1\n#1 0x4f3b in main a.cpp:2\n",
        backtrace("decode", "play"),
        "0   libsystem_kernel.dylib  0x00000001a2b4c5d6 __pthread_kill + 8\n",
        "at com.example.Player.start(Player.kt:12)\n... 12 more\n",
        "*** *** *** *** *** *** *** ***\n",
    ],
)
@pytest.mark.parametrize("margin", ["", "      ", "\t"])
def test_a_pasted_stack_is_a_code_block(stack, margin):
    html = to_html(f"Also:\n{indent(stack, margin)}Why?")
    assert html == f"<p>Also:</p>\n<pre><code>{escape(stack)}</code></pre>\n<p>Why?</p>\n"


def test_blocks_keep_the_outline_and_need_no_inline_style():
    html = to_html("# A\n###### B\n- c\n\n> d\n\n```cpp\n<e>\n```\n| f |\n|--:|\n| 1 |")
    for part in ("<h3>A</h3>", "<h3>B</h3>", "<li>c</li>", "<blockquote>", "&lt;e&gt;\n</code>"):
        assert part in html
    assert '<td class="align-right">1</td>' in html
    assert "style" not in html


@pytest.mark.parametrize("marks", ["> ", "- ", "1. ", "> - "])
def test_deep_nesting_loses_no_text(marks):
    assert "needle" in to_html(marks * 50 + "needle")


@pytest.mark.parametrize(
    "text", ["[" * 5000, "*a " * 5000, "- <a>\n" * 2000, "|a" * 99 + "\n" + "|-" * 99 + "\nb" * 99]
)
def test_what_would_take_long_to_parse_is_plain_text(text):
    assert to_html(text) == f'<pre class="wrap">{escape(text)}</pre>'


def test_the_page_renders_a_comment_and_the_api_gives_it_as_typed(
    project, viewer, signed_in, with_token
):
    issue = crash(project, tombstone("decode")).issue
    api, text = with_token("admin"), "**Fixed** in <b>"
    api.post(f"/api/v1/issues/{issue.pk}/comments/", {"text": text}, "application/json")
    page = signed_in(viewer).get(f"/issues/{issue.pk}/").text
    assert "<p><strong>Fixed</strong> in &lt;b&gt;</p>" in page
    assert api.get(f"/api/v1/issues/{issue.pk}/history/").json()["results"][-1]["text"] == text
