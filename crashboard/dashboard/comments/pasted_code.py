"""Parser rules that keep stacks and C++ as they were typed, even without backticks."""

import re

from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

#: The parser would drop text that is nested a few levels deeper.
MAX_LEVEL = 16
MAX_EMPHASISED_TOKENS = 40

_LINE_OF_REPORT = re.compile(
    r"""\#\d+\s+(?:pc\s|0x)                    # "#00 pc 0001a2b4", "#1 0x4f2a in main"
      | (?:\*\ )?(?:frame|thread)\ \#\d+[:,]   # "* frame #0: 0x0001 App`main"
      | \d+\s+\S+\s+0x[0-9a-f]{8}              # "3  UIKitCore  0x00000001a2b4c5d6"
      | at\ [\w$]+\.[\w$.<>-]+\([^()]*\)$      # "at com.example.Player.start(Player.kt:12)"
      | \.\.\.\ \d+\ more$                     # the end of a Java exception's cause
      | \*\*\*\ \*\*\*\ \*\*\*\ \*\*\*         # the first line of a tombstone
      | >>>                                    # ">>> com.example.app <<<", ">>>>>>> main"
    """,
    re.VERBOSE,
)
# The backtick of "App`main"
_AFTER_MODULE = re.compile(r"(?<=[A-Za-z0-9])`(?=[A-Za-z_]|[-+]\[)")
# What touches the stars of "a*b*c", "(*f)(x)*2" and "/*unused*/"
_OPERAND_BEFORE = re.compile(r"[A-Za-z0-9)\]>/]")
_OPERAND_AFTER = re.compile(r"[A-Za-z0-9(]")
# The end of "p is a char", "p is a uint8_t" and "p is a Box<int>"
_TYPE_AT_END = re.compile(r"(?:\b(?:char|void|int|float|const)|_t|>)$")


def report_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Make a code block of the lines of a stack, and of whatever is nested too deeply."""
    after = start
    while after < end and _is_verbatim(state, after):
        if silent:
            return True
        after += 1
    if after == start:
        return False
    token = state.push("code_block", "code", 0)
    token.content = state.getLines(start, after, min(state.sCount[start:after]), True)
    state.line = after
    return True


def paragraph_above_report(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a paragraph at a stack's indented line, which CommonMark would add to it."""
    line_max = state.lineMax
    for line in range(start + 1, line_max):
        if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
            break
        if state.is_code_block(line) and _is_verbatim(state, line):
            state.lineMax = line
            break
    paragraph(state, start, end, silent)
    state.lineMax = line_max
    return True


def _is_verbatim(state: StateBlock, line: int) -> bool:
    if state.sCount[line] < state.blkIndent:
        return False
    text = state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
    return state.level >= MAX_LEVEL or bool(_LINE_OF_REPORT.match(text))


def module_backtick(state: StateInline, silent: bool) -> bool:
    """Start no code span at the backtick that lldb puts between a module and its function."""
    if not _AFTER_MODULE.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "`"
    state.pos += 1
    return True


def restore_operators(state: StateCore) -> None:
    """Put back the stars and underscores that were taken for emphasis, but belong to code."""
    for block in state.tokens:
        tokens = block.children or []
        opened = []
        for index, token in enumerate(tokens):
            if token.type in ("em_open", "strong_open"):
                opened.append(index)
            elif token.type in ("em_close", "strong_close"):
                start = opened.pop()
                if not _is_emphasis(tokens, start, index):
                    _make_text(tokens[start])
                    _make_text(token)


def _is_emphasis(tokens: list[Token], start: int, end: int) -> bool:
    if end - start > MAX_EMPHASISED_TOKENS:
        return False
    inside = tokens[start + 1 : end]
    if any(token.type == "softbreak" for token in inside):
        return False
    text = "".join(token.content for token in inside if token.type == "text")
    mark = tokens[start].markup
    if mark.startswith("_"):
        # "__func__", "_exit in size_"
        return "_" not in text and (mark == "_" or " " in text)
    before = _nearest_text(tokens, range(start - 1, -1, -1))[-1:]
    after = _nearest_text(tokens, range(end + 1, len(tokens)))[:1]
    if _OPERAND_BEFORE.match(before) or _OPERAND_AFTER.match(after):
        return False
    is_pointer = " " in text and _TYPE_AT_END.search(text)
    return not is_pointer and _has_whole_brackets(text)


def _nearest_text(tokens: list[Token], indexes: range) -> str:
    """Return the adjacent text. The parser leaves an empty token beside each double mark."""
    for index in indexes[:2]:
        if tokens[index].type != "text":
            break
        if tokens[index].content:
            return tokens[index].content
    return ""


def _has_whole_brackets(text: str) -> bool:
    """Tell a phrase from what lies between the stars of "*p = f(Foo*)" or "void (*)(Foo*)"."""
    return text.count("(") == text.count(")") and text.find("(") <= text.find(")")


def _make_text(token: Token) -> None:
    token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
