"""Recognising what `__FILE__` and `__PRETTY_FUNCTION__` leave among a binary's strings."""

import re
from enum import Enum, auto
from typing import NamedTuple

SOURCE_SUFFIXES = {"c", "cc", "cpp", "cxx", "m", "mm", "swift"}
HEADER_SUFFIXES = {"h", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc"}
#: "src/conv.cc", "conv.cc:42", "src/conv.cc stride must not be 0"
PATH = re.compile(r"(?P<path>(?:[A-Z]:)?[\w./\\+@~-]*\w\.(?P<suffix>[a-z]+))(?::\d|\Z| )")
#: The same where a folder's name has a space: "/Users/ada/My Game/conv.cc"
ABSOLUTE_PATH = re.compile(r"(?P<path>(?:[A-Z]:)?[/\\][\w./\\+@~() -]*\w\.(?P<suffix>[a-z]+))\Z")

#: A signature without its template arguments: "static const Node *acme::Graph::at(int) const"
SIGNATURE = re.compile(
    r"""
    (?:(?:static|virtual|constexpr|const|volatile|typename|struct|enum|unsigned|signed|long)\ )*
    (?:(?P<result>[\w:]+)(?:\ |(?=[*&]))(?:[*&]\ ?|const\ )*)?
    (?P<scope>(?:\w+::)*)(?P<name>~?\w+)
    \([\w:,*&()\[\] .]*\)
    (?:::.+|(?:\ (?:const|volatile|&&?))*)      # a lambda in it, or its qualifiers
    """,
    re.VERBOSE,
)
#: Tells C's "int load(path)" from the prose "Invalid argument(s)".
PLAIN_RESULT = re.compile(r"void|bool|_Bool|char|short|int|long|float|double|auto|\w+_t|.+::.+")
#: " [T = float]", or GCC's " [with T = float]"
TEMPLATE_VALUES = re.compile(r" \[\w.*\]\Z")
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
MAX_TEMPLATE_DEPTH = 12
#: "operator<<(", "operator()(", "operator bool("
OPERATOR = re.compile(r"\boperator\b(?:\(\)|[^(]{1,40})(?=\()")
ANONYMOUS = re.compile(r"\(anonymous namespace\)|\{anonymous\}")
LIBRARY_SCOPES = ("std::", "__gnu_cxx::")


class Quotes(Enum):
    SOURCE_FILE = auto()
    HEADER = auto()
    FUNCTION = auto()


class SourceString(NamedTuple):
    quotes: Quotes
    text: str


def recognise(string: str) -> SourceString | None:
    found = ABSOLUTE_PATH.match(string) or PATH.match(string)
    if found and found["suffix"] in SOURCE_SUFFIXES:
        return SourceString(Quotes.SOURCE_FILE, found["path"])
    if found and found["suffix"] in HEADER_SUFFIXES:
        return SourceString(Quotes.HEADER, found["path"])
    if "(" in string and _is_signature(string):
        return SourceString(Quotes.FUNCTION, string)
    return None


def _is_signature(string: str) -> bool:
    """Those of C++'s own library do not count, since they are nearly always inlined."""
    found = SIGNATURE.fullmatch(_simplified(string))
    if not found or found["scope"].startswith(LIBRARY_SCOPES):
        return False
    if not found["result"]:  # Either a constructor or destructor, or a call that was asserted.
        return f"::{found['scope']}".endswith(f"::{found['name'].lstrip('~')}::")
    returns_pointer = "*" in found.string[: found.start("name")]
    return bool(found["scope"] or returns_pointer or PLAIN_RESULT.fullmatch(found["result"]))


def _simplified(signature: str) -> str:
    signature = TEMPLATE_VALUES.sub("", signature)
    signature = OPERATOR.sub("operator", ANONYMOUS.sub("anonymous", signature))
    for _ in range(MAX_TEMPLATE_DEPTH):
        signature = TEMPLATE_ARGUMENTS.sub("", signature)
    return signature
