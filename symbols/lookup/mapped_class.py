"""One class of an R8 or ProGuard mapping: what each obfuscated method stands for, line by line."""

import re
from dataclasses import dataclass, field

# 1:3:void com.example.Checks.require(int):10:12 -> a     void stop() -> b
METHOD = re.compile(
    r"(?:(?P<first>[0-9]{1,9}):(?P<last>[0-9]{1,9}):)?[^\s:]+ (?P<name>[^(]+)\([^()]*\)"
    r"(?P<original_lines>(?::[0-9]{1,9}){0,2}) -> (?P<obfuscated>.+)"
)
# {"id":"com.android.tools.r8.synthesized"}
NOTE = re.compile(r'"id":\s*"com\.android\.tools\.r8\.(?P<id>\w+)"')
# "positions":{"1":50,"3":52}
POSITION = re.compile(r'"(?P<in_outline>[0-9]{1,9})":\s*(?P<in_caller>[0-9]{1,9})')
# "conditions":["throws(Ljava/lang/NullPointerException;)"],"actions":["removeInnerFrames(1)"]
THROWS = re.compile(r"throws\(L(?P<exception>[^;()]+);\)")
REMOVAL = re.compile(r"removeInnerFrames\((?P<count>[0-9]{1,4})\)")


@dataclass(slots=True)
class Entry:
    """One line of the mapping."""

    text: str
    #: With its class: "com.example.Checks.require".
    function: str
    has_original_lines: bool
    #: The compiler made the method, as it does for a lambda.
    is_synthesized: bool = False


@dataclass(slots=True)
class Stretch:
    """Some lines of an obfuscated method, and the calls that they stand for, innermost first."""

    #: None if the mapping gives no lines, so that it may stand for any.
    lines: range | None
    entries: list[Entry]
    #: R8 moved this code out of several methods. Only the caller's frame tells from which.
    is_outline: bool = False
    #: At the call of an outline: the line that stands for each line of the outline.
    outline_positions: dict[int, int] = field(default_factory=dict)
    #: By exception: how many inlined calls had not yet begun if this code throws it.
    not_entered: dict[str, int] = field(default_factory=dict)

    def written_entries(self) -> list[Entry]:
        """Leave out the compiler's wrappers around a method of the source."""
        entries = list(self.entries)
        while len(entries) > 1 and entries[-1].is_synthesized:
            entries.pop()
        return entries


@dataclass(slots=True)
class MappedClass:
    original: str
    #: By obfuscated name.
    methods: dict[str, list[Stretch]] = field(default_factory=dict)


def parse_class(text: str) -> MappedClass:
    header, *members = text.split("\n")
    mapped = MappedClass(header.partition(" -> ")[0])
    latest = None
    for line in members:
        if line.startswith("#"):
            if latest:
                _add_note(latest, line)
        elif method := METHOD.fullmatch(line):
            latest = _add_method(mapped, method, latest)
        else:  # a field
            latest = None
    return mapped


def _add_method(mapped: MappedClass, method: re.Match[str], latest: Stretch | None) -> Stretch:
    name = method["name"]
    function = name if "." in name else f"{mapped.original}.{name}"
    entry = Entry(method.string, function, bool(method["original_lines"]))
    lines = None
    if method["last"] and int(method["last"]):
        lines = range(int(method["first"]), int(method["last"]) + 1)
    stretches = mapped.methods.setdefault(method["obfuscated"], [])
    # A caller follows its inlined callee with the same lines. So may an overload, but only
    # where neither was given new lines.
    follows = bool(stretches) and stretches[-1] is latest and lines and latest.lines == lines
    if follows and (entry.has_original_lines or stretches[-1].entries[-1].has_original_lines):
        stretches[-1].entries.append(entry)
    else:
        stretches.append(Stretch(lines, [entry]))
    return stretches[-1]


def _add_note(stretch: Stretch, comment: str) -> None:
    """Apply one of R8's comments, which speak of the line before them."""
    note = NOTE.search(comment)
    if not note:
        return
    if note["id"] == "synthesized":
        stretch.entries[-1].is_synthesized = True
    elif note["id"] == "outline":
        stretch.is_outline = True
    elif note["id"] == "outlineCallsite":
        for position in POSITION.finditer(comment):
            stretch.outline_positions[int(position["in_outline"])] = int(position["in_caller"])
    elif note["id"] == "rewriteFrame":
        throws, removal = THROWS.search(comment), REMOVAL.search(comment)
        if throws and removal:
            stretch.not_entered[throws["exception"].replace("/", ".")] = int(removal["count"])
