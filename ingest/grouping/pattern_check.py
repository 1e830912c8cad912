"""Refuse, when a person enters it, a pattern that no frame can match.

Loading is more lenient, so that patterns that were stored without this check keep loading.
"""

import re
from collections.abc import Callable

from ingest.grouping.rules import RulesError, canonical, read_patterns
from ingest.grouping.text.function_names import SWIFT_FAILURE, short_name

# module:libacme*.so
_MODULE_LINE = re.compile(r"module:(?!:) *(?P<pattern>.*)")
# libacme*.so    libacme.so.2    Acme.framework
_FILE_NAME = re.compile(r"\.(?:so(?:\.[\d*]+)*|dylib|framework)\*?$")
# operator()    operator<<    operator new[]    Point.== infix
_OPERATOR = re.compile(r"\boperator(?: [\w ]+)?[^\w:]*|[^\w\s]+ (?:in|pre|post)fix")

#: What a function's short name never has, each with the advice to give.
_NOT_IN_A_FUNCTION = [
    # _ZN4acme3runEv    $s4Acme3runyyF
    (r"^_?(?:_Z[NLTSK\d]|_R[NI][a-zC]|\$s\d)", "write the demangled name"),
    # acme::run, acme::stop    run|stop    "run"
    (r"[,;|\"']", "write one name a line, without quotes"),
    # libacme.so`run    libacme.so!run    run + 12
    (r"[`!]|\+ ?(?:0x)?\d\w*$", "leave out the library and the offset"),
    # src/acme/*
    (r"/", "it is compared with functions, not with paths"),
    # run_[a-z]*    run_?    acme.+
    (r"\w\[(?!abi:)|\?|\.\+", "the only wildcard is *"),
    # Pool<int>::run    <Pool as Drop>::drop    but not <deduplicated_symbol>
    (r".<|>.", "leave out template arguments"),
    # acme::run(*    run(int)*    run() const    -[Player(Queue) start]
    (r"::.*\(|\(.*::|\((?![\w:]*(?:\*|:\)))", "leave out what is in parentheses"),
    # void run    acme::run const    acme::Result run
    (r"^(?:void|bool|int|auto|static) |::.* | .*::", "write the name alone, without types"),
    # std::__ndk1::mutex::lock    run.cold.1    ::run
    (
        r"::(?:__(?:ndk|Cr|cxx)?\d*|lts_\d+)::|::h[0-9a-f]{16}$|\$_\d|\[abi:|@plt$|^::"
        r"|\.(?:cold|llvm|isra|constprop)\b|_block_invoke[._\d]*$",
        "leave out what the compiler added",
    ),
    # acme::
    (r"::$", "add * for everything in the namespace"),
    # libacme.a
    (r"^lib\S*\.a$", "a static library has no name in a stack, so give its functions"),
    # ___lldb_unnamed_symbol25975    0x1a2b
    (r"^_*lldb_unnamed_symbol|^0x[0-9a-fA-F]+$", "such a frame has no name, so give its library"),
]
_NOT_IN_A_MODULE = [
    # /data/app/lib/arm64/libacme.so    base.apk!libacme.so
    (r"[/!]", "write the file's name without its folder"),
    # Acme.framework
    (r"\.(?:framework|xcframework|dSYM)$", "write the name of the file inside, as frames show it"),
    # libacme.a    acme.o
    (r"\.[ao]$", "it is linked into another file, so give its functions"),
    # acme.aar
    (r"\.aar$", "write the name of the .so file inside"),
    # acme::*    libacme.so`run    -[Acme *
    (r"::|`|^[-+]\[", "it is compared with file names, not with functions"),
    # libacme.so, libother.so    libacme.so libother.so
    (r"[,;|\"]|\.(?:so|dylib) ", "write one name a line, without quotes"),
    # libacme[0-9].so    libacme?.so    libacme.+
    (r"\w\[|\?|\.\+", "the only wildcard is *"),
]


def check_grouping_patterns(text: str, label: str = "Patterns") -> None:
    """Check a project's skip or prefix patterns. Raises RulesError naming the line."""
    _check(text, label, _grouping_problem)


def check_function_patterns(text: str, label: str = "Patterns") -> None:
    """Check patterns that are compared with functions' short names alone."""
    _check(text, label, _function_only_problem)


def check_module_patterns(text: str, label: str = "Patterns") -> None:
    """Check patterns that are compared with libraries' file names alone."""
    _check(text, label, _module_only_problem)


def _check(text: str, label: str, problem_of: Callable[[str], str | None]) -> None:
    patterns = read_patterns(text, label)
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        if line in patterns and (problem := problem_of(line)):
            raise RulesError(f"{label}, line {number}: “{line}” can match no frame; {problem}.")


def _grouping_problem(line: str) -> str | None:
    if module := _MODULE_LINE.fullmatch(line):
        return _module_problem(module["pattern"])
    if _FILE_NAME.search(line):
        return f"for a library, write “module:{line.rpartition('/')[2]}”"
    if "*" not in line and canonical(line) != line:
        return f"grouping knows this function as “{canonical(line)}”"
    return _function_problem(line)


def _function_only_problem(line: str) -> str | None:
    if _MODULE_LINE.fullmatch(line) or _FILE_NAME.search(line):
        return "a library's file name belongs under Modules"
    return _function_problem(line)


def _module_only_problem(line: str) -> str | None:
    if _MODULE_LINE.fullmatch(line):
        return "leave out “module:”"
    return _module_problem(line)


def _module_problem(pattern: str) -> str | None:
    return _advice(pattern, _NOT_IN_A_MODULE) if pattern else "a file name must follow"


def _function_problem(pattern: str) -> str | None:
    advice = _function_advice(pattern)
    if not advice:
        return None
    shorter = short_name(pattern)
    # The short name of a list, or of a frame's whole line, is an arbitrary part of it.
    is_one_name = not re.search(r"[,;|`\[]|\+ ?\d", pattern)
    if is_one_name and shorter.strip("*") and not _function_advice(shorter):
        return f"{advice}, as in “{shorter}”"
    return advice


def _function_advice(pattern: str) -> str | None:
    if pattern.startswith(SWIFT_FAILURE):  # any words may follow
        return None
    return _advice(_OPERATOR.sub("operator", pattern), _NOT_IN_A_FUNCTION)


def _advice(pattern: str, mistakes: list[tuple[str, str]]) -> str | None:
    return next((advice for mistake, advice in mistakes if re.search(mistake, pattern)), None)
