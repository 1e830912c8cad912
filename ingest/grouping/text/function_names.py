"""Reduce a demangled name to the part that survives a rebuild or another tool's printing."""

import re
from functools import lru_cache

#: Longer names are cut before scanning; what they lose is template arguments.
MAX_INPUT = 8_000
MAX_NAME = 300
CLOSURE = "{closure}"
#: Optimised Swift code reports a failed check as an inlined call, named for the message.
SWIFT_FAILURE = "Swift runtime failure"

# parse (.cold.1)    parse.llvm.8812    parse [clone .isra.0]    parse [inlined]    memcpy@plt
_COMPILER_SUFFIX = re.compile(
    r" \(\.[\w.]+\)| \[clone [\w.]+\]| \[(?:inlined|opt|artificial|async)\]|\[abi:\w+\]"
    r"|\.(?:cold|llvm|__uniq|isra|part|constprop|lto_priv|cfi|cfi_jt|island|stub)\b(?:\.\d+)*"
    r"|@@?(?:plt|[A-Z]+_[\w.]+)$|\$VARIANT\$\w+"
)
# non-virtual thunk to Shape::draw()
_WRAPPER = re.compile(
    r"(?:(?:non-virtual|virtual|covariant return) thunk to |(?:DYLD-STUB\$\$|symbol stub for: ))"
)
# __23-[Player(Queue) start:]_block_invoke_2
_OBJC_METHOD = re.compile(
    r"(?:_+\d+)?(?P<kind>[-+])\[(?P<type>[^\s(\]]+)(?:\([^\s)]*\))? (?P<selector>[^\s\]]+)\]"
    r"(?P<block>_block_invoke)?"
)
# __upload_block_invoke.12    invocation function for block in upload(int)
_BLOCK = re.compile(
    r"__(?P<c>\w+?)_block_invoke(?:[._]\d+)*$|invocation function for block in (?P<cxx>.+)"
)
# com.example.Cart.<init>    CartPage.build.<fn>    Cart.total.<anonymous closure>
_ANGLED_MEMBER = re.compile(r"[\w$.]++(?:<(?:init|clinit|fn|anonymous(?: closure)?)>\.?)++")

_OPENERS = {"(": ")", "<": ">", "[": "]", "{": "}"}
# An operator's name and an arrow are single tokens, so that their brackets open nothing.
_TOKEN = re.compile(
    r"\boperator ?(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|[(<\[{}\]>)]|[^-o(<\[{}\]>)]+|."
)


def short_name(function: str) -> str:
    """Return the name without return type, arguments, template arguments or build suffixes."""
    return _names(function[:MAX_INPUT])[0]


def key_name(function: str) -> str:
    """Return the short name, less a Swift module's name, which only some tools print."""
    return _names(function[:MAX_INPUT])[1]


def is_swift(name: str) -> bool:
    return "::" not in name and not _RUST_ESCAPE.search(name) and bool(_SWIFT_SIGN.search(name))


def blank_brackets(text: str) -> str:
    """Overwrite what lies between brackets with `_`, so that an argument list is one word."""
    parts = _split(text)
    for index, part in enumerate(parts):
        if part[-1] == _OPENERS.get(part[0]):
            parts[index] = part[0] + "_" * (len(part) - 2) + part[-1]
    return "".join(parts)


@lru_cache(maxsize=8_192)
def _names(function: str) -> tuple[str, str]:
    name = _COMPILER_SUFFIX.sub("", function).strip()
    if wrapper := _WRAPPER.match(name):
        name = name[wrapper.end() :]
    # The dynamic linker's own copy of libc carries this prefix.
    name = (_shorten(name.removeprefix("__dl_")) or function.strip())[:MAX_NAME]
    has_module = "::" not in name and "." in name and _SWIFT_IN_FULL.search(function)
    return name, name.partition(".")[2] if has_module else name


def _shorten(name: str) -> str:
    if method := _OBJC_METHOD.match(name):
        suffix = f" {CLOSURE}" if method["block"] else ""
        return f"{method['kind']}[{method['type']} {method['selector']}]{suffix}"
    if block := _BLOCK.match(name):
        return f"{_native(block['c'] or block['cxx'])}::{CLOSURE}"
    if _ANGLED_MEMBER.fullmatch(name):
        return name
    if is_swift(name):
        return _swift(name)
    return _native(name)


def _split(name: str) -> list[str]:
    """Split into plain text and whole bracketed groups. A group left open runs to the end."""
    parts: list[list[str]] = [[]]
    awaited: list[str] = []
    for token in _TOKEN.findall(name):
        if token in _OPENERS:
            if not awaited:
                parts.append([])
            awaited.append(_OPENERS[token])
        parts[-1].append(token)
        if token == ")":
            # A comparison inside parentheses, as in `enable_if<(N < 4)>`, opened nothing.
            while len(awaited) > 1 and awaited[-1] == ">":
                awaited.pop()
        if awaited and token == awaited[-1]:
            awaited.pop()
            if not awaited:
                parts.append([])
    return ["".join(part) for part in parts if part]


def _without_groups(name: str) -> str:
    return "".join(part for part in _split(name) if part[0] not in _OPENERS)


# C, C++ and Rust

# _$LT$alloc..vec..Vec$LT$T$GT$$u20$as$u20$core..ops..Drop$GT$::drop
_RUST_ESCAPE = re.compile(r"(?:\b_)?\$(?P<code>LT|GT|LP|RP|RF|BP|C|u[0-7][0-9a-f])\$")
_RUST_CHARACTERS = {"LT": "<", "GT": ">", "LP": "(", "RP": ")", "RF": "&", "BP": "*", "C": ","}
# ::h5c1f0e8a9b3d7642    std::__ndk1::    absl::lts_20240116::
_VERSIONING = re.compile(r"::h[0-9a-f]{16}\b|::(?:__(?:ndk|Cr|cxx)?\d*|lts_\d+)(?=::)")
# $_3    'lambda0'    'unnamed'
_LAMBDA = re.compile(r"\$_\d+|'(?:lambda|unnamed|block-literal)\d*'")
_CLOSURE_CALL = re.compile(r"\{closure\}(?:::(?:\{closure\}|operator\(\)|__invoke|_FUN))+")
_QUALIFIER = re.compile(r"(?: (?:const|volatile|noexcept|&&?))+(?=::|$)")
# operator new    operator unsigned long
_WORDY_OPERATOR = re.compile(r"\boperator (?=\w)")


def _native(name: str) -> str:
    if _RUST_ESCAPE.search(name):
        name = _RUST_ESCAPE.sub(_unescape, name).replace("..", "::")
    name = name.replace("(anonymous namespace)::", "")
    parts = _split(name)
    if parts and parts[0].startswith("<") and len(parts) > 1:
        # Rust's `<Type as Trait>::method` is named for the type.
        parts[0] = _without_groups(parts[0][1:-1]).partition(" as ")[0].lstrip("&*") or "_"
    name = "".join(map(_outside_brackets, parts))
    name = _VERSIONING.sub("", _QUALIFIER.sub("", name.strip())).replace("::::", "::")
    name = _CLOSURE_CALL.sub(CLOSURE, _LAMBDA.sub(CLOSURE, name))
    return _drop_return_type(name)


def _unescape(escape: re.Match[str]) -> str:
    code = escape["code"]
    return _RUST_CHARACTERS.get(code) or chr(int(code[1:], 16))


def _outside_brackets(part: str) -> str:
    if part.startswith(("{lambda", "{{closure", "{closure", "{async", "<lambda", "(lambda")):
        return CLOSURE
    return "" if part[0] in _OPENERS else part


def _drop_return_type(name: str) -> str:
    operator = _WORDY_OPERATOR.search(name)
    start = name.rfind(" ", 0, operator.start() if operator else len(name)) + 1
    return name[start:].lstrip("*&").removeprefix("::")


# Swift

# Player.start(at:)    closure #1 in run()    Player.volume.getter    outlined copy of Song
_SWIFT_SIGN = re.compile(
    r"^[\w$]+(?:<[^()]{0,200}>)?\.[\w$(]|\w:\)|\) (?:async |throws )*->|#\d|^\(extension |^@objc "
    r"|^(?:specialized|static|merged|outlined|partial|protocol|Swift|default|lazy|one-time) "
    r"|thunk "
)
# Only a full demangling, which also names the module, prints types: `-> ()`, `.getter : Int`.
_SWIFT_IN_FULL = re.compile(r"\) (?:async |throws )*-> |\.(?:getter|setter|modify|read) : ")
_SWIFT_DECORATION = re.compile(
    r"(?:(?:@objc|@nonobjc|static|merged|specialized|dispatch thunk of|protocol witness for"
    r"|partial apply (?:forwarder )?for|(?:generic|function signature) specialization +of"
    r"|(?:await|suspend) resume partial function for) +)+"
)
_SWIFT_THUNK = re.compile(r"(?:reabstraction )?thunk (?:helper|for) ")
# A private declaration in full: (refresh in _0F3A5C1E9B7D4268A1C3E5F7092B4D6E)
_SWIFT_PRIVATE = re.compile(r"\((?P<name>\w+) in _[0-9A-F]{32}\)")
_SWIFT_LABEL = re.compile(r"(?:^|(?<=[:,])) ?(?P<label>\w+):")
_SWIFT_TYPE = re.compile(r" (?:async |throws )*(?:->|:)(?: |$)")


def _swift(name: str) -> str:
    parts = _split(_SWIFT_PRIVATE.sub(r"\g<name>", name))
    name = "".join(map(_swift_part, parts)).strip()
    name = name.partition(" in conformance ")[0]
    if decoration := _SWIFT_DECORATION.match(name):
        name = name[decoration.end() :]
    if _SWIFT_THUNK.match(name):
        return "thunk"
    if name.startswith(SWIFT_FAILURE):
        return name
    inner, _, outer = name.rpartition(" in ")
    if decoration := _SWIFT_DECORATION.match(outer):
        outer = outer[decoration.end() :]
    outer = _SWIFT_TYPE.split(outer)[0].strip(" :").replace(" :", " ")
    return f"{outer} {CLOSURE}" if inner else outer


def _swift_part(part: str) -> str:
    """Keep argument labels, which are part of a Swift name, and drop all else in brackets."""
    if part[0] not in _OPENERS:
        return part
    if part[0] != "(" or "=" in part:  # lldb prints values in place of labels
        return ""
    labels = _SWIFT_LABEL.findall(_without_groups(part[1:-1]))
    return f"({':'.join(labels)}:)" if set(labels) - {"_"} else ""
