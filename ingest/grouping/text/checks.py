"""Take apart the message of a failed check: its condition, its own words and its place."""

import re
from pathlib import PureWindowsPath
from typing import NamedTuple

_SOURCE = r"[\w+-]+\.(?:cc?|cpp|cxx|cu|hh?|hpp|inc|mm?|rs|swift)"
# pool.cc:9    pool.cc(9)    "pool.cc":9    pool.cc, line 9    pool.cc: grow: 9    pool.cc:grow@9
_PLACE = re.compile(
    rf"(?<![\w+-])(?P<file>{_SOURCE})(?:\"?: ?|\(|, line |: \w+: |:[\w~]+@)(?P<line>\d+)"
)
#: Each gives the `condition`, or a `rest` that begins with it. What precedes a match only says
#: where it is. The first that matches wins.
_FORMS = [
    re.compile(pattern)
    for pattern in (
        # Apple: Assertion failed: (size > 0), function run, file graph.c, line 7.
        r"Assertion failed: \((?P<condition>.+)\), (?:function|file) ",
        # musl: Assertion failed: size > 0 (graph.c: run: 7)
        r"Assertion failed: (?P<condition>.+) \([^()]+: \w+: \d+\)$",
        # bionic: graph.c:7: void run(): assertion "size > 0" failed
        # glibc: app: graph.c:7: run: Assertion `size > 0' failed.
        # Rust: assertion `left == right` failed: bad rank
        r"\b[Aa]ssertion [\"`'](?P<condition>.+?)[\"`'] failed(?P<detail>.*)",
        # libc++: vector:1393: assertion __n < size() failed: vector[] index out of bounds
        r"\d: assertion (?P<condition>.+?) failed: (?P<detail>.*)",
        # ExecuTorch: In function resize(), assert failed (dim == 4): bad rank
        r"\bassert failed \((?P<condition>.+?)\):(?P<detail>.*)",
        # ggml.c:7: GGML_ASSERT(size > 0) failed        GGML_ASSERT: ggml.c:7: size > 0
        r"GGML_ASSERT\((?P<condition>.+)\) failed",
        r"GGML_ASSERT: \S+:\d+: (?P<condition>.+)",
        # ONNX Runtime: tensor.cc:7 void Tensor::Init(int) const size > 0 was false. bad rank
        r"^(?=.* was false\.)(?>.*?\w:\d+ )[^(]+\(.*?\)(?: const)?(?: \[[^\]]* = .*?\])?"
        r" (?P<condition>(?![,)]|const ).+?) was false\.(?P<detail>.*)",
        # TensorFlow Lite: conv.cc:7 size > 0 was not true.
        r"\w:\d+ (?P<condition>.+?) was not true\.(?P<detail>.*)",
        # PyTorch: Expected size > 0 to be true, but got false.
        r"\bExpected (?P<condition>.+?) to be true, but got false\.",
        # size > 0 INTERNAL ASSERT FAILED at "a.cpp":7, please report a bug to PyTorch. bad rank
        r"(?:^|: )(?P<condition>(?:(?!: ).)+?) ?INTERNAL ASSERT FAILED at "
        r".*? PyTorch\.(?P<detail>.*)",
        # [enforce fail at alloc.cpp:7] size > 0. bad rank
        r"\[enforce fail at [^\]]+\] (?P<rest>.+)",
        # OpenCV(4.5.1) resize.cpp:7: error: (-215:Assertion failed) size > 0 in function 'resize'
        r":Assertion failed\) (?P<condition>.+?)(?: in function .*)?$",
        # Skia: a.cpp:7: fatal error: "assert(size > 0)"      Qt: ASSERT: "size > 0" in file a.cpp
        r"fatal error: \"(?:assert|check)f?\((?P<condition>.+)\)(?P<detail>(?:: .*)?)\"",
        r"ASSERT: \"(?P<condition>.+)\" in file ",
        # Mono: * Assertion at gc.c:7, condition `size > 0' not met
        r"\d, condition `(?P<condition>.+?)' not met(?P<detail>.*)",
        # AVFAudio: required condition is false: nullptr == Tap()
        # Dart: heap.cc: 7: error: expected: size > 0
        r"(?:[Rr]equired condition is false|\d: error: expected): (?P<rest>.+)",
        # glog, Abseil, Chromium, ART: Check failed: size > 0 (-1 vs. 0) bad rank
        # Rust, GLib, LOG_ALWAYS_FATAL_IF: assertion failed: size > 0
        r"\b(?:D?CHECK|[Cc]heck|[Aa]ssert(?:ion)?) failed: (?P<rest>.+)",
    )
]
#: Every form has one of these. Each crash's message is read, and most are no check's.
_WORDS_OF_CHECKS = ("assert", "fail", "false", "not true", "condition", "expected")
_OPERATOR = re.compile(r"[=!<>]=|&&|\|\||<<|>>|[-+*/%&|^<>]")
# static_cast<unsigned
_OPEN_CAST = re.compile(r"_cast<[^>]*$")
# (3 vs. 4)    (size=3, limit=4)
_OPERANDS = re.compile(r"\((?:\S+ vs\.? \S+|[^=]+=[^\s,]+, [^=]+=[^\s,]+)\)(?!\w)")
# size > 0    !done    is_open(file)    model->is_loaded    0
_CODE = re.compile(r"^0$|^(?=.*[A-Za-z_]).*(?:[=!]=|[<>(!&|])")
# status.ok()    err == Error::Ok    Invoke() == kTfLiteOk    false    left == right
_ANY_CAUSE = re.compile(
    r"(?<![a-z])(?i:ok|status|err|error|errno|result|res|ret|rc|success|succeeded)(?![a-z])"
    r"|[a-z](?:Ok|Status|Err|Error|Result|Success)(?![a-z])|^(?:0|left == right)$"
)


class Place(NamedTuple):
    #: Without its folder.
    file: str
    line: int

    @classmethod
    def in_file(cls, path: str, line: int) -> "Place":
        return cls(PureWindowsPath(path).name, line)


class Check(NamedTuple):
    #: Source code. Empty where a single word may as well begin a sentence: it is then in `detail`.
    condition: str
    #: What the check's author had it print.
    detail: str

    @property
    def is_terse(self) -> bool:
        """Whether it says no more than its condition."""
        return not self.detail if self.condition else " " not in self.detail

    @property
    def passes_on_an_error(self) -> bool:
        """Whether the condition may fail for any cause, which only the detail then names."""
        return not self.condition or bool(_ANY_CAUSE.search(self.condition))


def place_in(line: str) -> Place | None:
    match = _PLACE.search(line)
    return Place(match["file"], int(match["line"])) if match else None


def check_in(line: str) -> Check | None:
    lowered = line.lower()
    if not any(word in lowered for word in _WORDS_OF_CHECKS):
        return None
    for form in _FORMS:
        if match := form.search(line):
            return _check(match.groupdict())
    return None


def _check(found: dict[str, str]) -> Check:
    if "rest" in found:
        condition, detail = _split_after_expression(found["rest"])
    else:
        condition, detail = found["condition"], found.get("detail", "")
    condition = _without_outer_brackets(condition.strip())
    detail = detail.strip()
    if operands := _OPERANDS.match(detail):
        detail = detail[operands.end() :]
    detail = detail.lstrip(" .,:-")
    if _CODE.search(condition):
        return Check(condition, detail)
    return Check("", f"{condition} {detail}".strip())


def _split_after_expression(text: str) -> tuple[str, str]:
    """Nothing marks the end of glog's condition, but two operands never follow each other."""
    words = text.split()
    length = 1
    while length < len(words) and _goes_on(words[:length], words[length]):
        length += 1
    return " ".join(words[:length]).rstrip(".,:"), " ".join(words[length:])


def _goes_on(words: list[str], next_word: str) -> bool:
    text = " ".join(words)
    if _is_open(text):
        return True
    if text.endswith((".", ",", ":")):
        return False
    return bool(_OPERATOR.fullmatch(words[-1]) or _OPERATOR.fullmatch(next_word))


def _is_open(code: str) -> bool:
    in_brackets = code.count("(") > code.count(")") or code.count("[") > code.count("]")
    return in_brackets or code.count('"') % 2 == 1 or bool(_OPEN_CAST.search(code))


def _without_outer_brackets(code: str) -> str:
    """Take them off `(a > b)`, but not off `(a) > (b)`."""
    depth = 0
    for character in code[:-1]:
        depth += (character == "(") - (character == ")")
        if depth == 0:
            return code
    return code[1:-1] if code.endswith(")") else code
