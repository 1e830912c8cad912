"""What a library's hidden symbols say of each function, and whether a hint agrees with them."""

import posixpath
import re

from tests.symbols import oracle

#: "   812: 0000000000000000     0 FILE    LOCAL  DEFAULT   ABS conv.cc"
ELF_SYMBOL = re.compile(
    r"^ *\d+: (?P<address>\w+) +\w+ (?P<type>FILE|FUNC) +LOCAL +DEFAULT +\w+ ?(?P<name>.*)$",
    re.MULTILINE,
)
#: "00000000000041c8 - 01 0000   FUN __ZN4acme4loadEv"
MACHO_STAB = re.compile(
    r"^(?P<address>\w+) - \w+ \w+ +(?P<type>SO|FUN) ?(?P<name>.*)$", re.MULTILINE
)
#: "operator()", "operator<<", "operator new"
OPERATOR = re.compile(r"\boperator\b ?(?:\(\)|[^(]+?(?=\())")
#: What compilers and demanglers spell differently, or leave out.
NOISE = re.compile(
    r"(?:\(anonymous namespace\)|\{anonymous\}|lts_\w+|__(?:1|ndk1|cxx11))::"
    r"|\[abi:\w+\]|^(?:non-)?virtual thunk to "
)
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
SAME_START = 100


def true_files(release):
    """Map a function's address to the file that it was compiled from, where the symbols tell."""
    if release.is_macho:
        listing = oracle.run("llvm-nm", "--debug-syms", "--no-sort", release.shipped())
        symbols = MACHO_STAB.finditer(listing)
    else:
        symbols = ELF_SYMBOL.finditer(oracle.run("llvm-readelf", "--syms", release.shipped()))
    files, file = {}, ""
    for symbol in symbols:
        if symbol["type"] in ("FILE", "SO"):
            file = posixpath.basename(symbol["name"])
        elif file and symbol["name"]:
            files.setdefault(int(symbol["address"], 16), set()).add(file)
    return files


def bare_name(text):
    """Keep the scopes and the name: "acme::Pool::get" of "T *acme::Pool<T>::get(int) const"."""
    text, count = OPERATOR.sub("operator", NOISE.sub("", text)), 1
    while count:
        text, count = TEMPLATE_ARGUMENTS.subn("", text)
    return text.partition("(")[0].rpartition(" ")[2].lstrip("*&").partition(".")[0]


def is_right(kind, text, names, files):
    """Return None where the symbols cannot tell."""
    if kind == "file":
        return posixpath.basename(text) in files if files else None
    if not names:
        return None
    if text.endswith("…"):  # It was cut short, inside its template arguments.
        return any(name.startswith(text[:SAME_START]) for name in names)
    if kind == "function":
        return bare_name(text) in map(bare_name, names)
    # The parameters of the function around a local class end its bare name, and the method's too.
    return any(
        bare_name(text) in (name, name.rpartition("::")[0]) for name in map(bare_name, names)
    )
