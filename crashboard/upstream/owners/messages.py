"""The owner that a crash's message shows: by a source path, a namespace or an exception's type."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from crashboard.upstream.owner_rules import Kind, OwnerRule
from crashboard.upstream.owners import listed, systems
from crashboard.upstream.owners.app_code import AppCode, is_app_source
from crashboard.upstream.owners.attribution import APP, UNIDENTIFIED
from crashboard.upstream.owners.names import Unit, unit_of
from crashboard.upstream.owners.packages import owner_of_source
from ingest.crash import Crash, Frame, Language
from ingest.grouping.text.values import without_file_names

#: What follows is, as a rule, a dump of other things than the failure.
MAX_MESSAGE = 1_000

# /src/ggml/src/ggml.c:1720    src/main.rs:4:5    Kingfisher/ImageCache.swift:88
_SOURCE = re.compile(
    r"(?<![\w./@!+~\\-])[\w.@!+~-]*+(?:[/\\][\w.@!+~-]++)++(?=[:(\"',\]]|\s|$)", re.ASCII
)
_SOURCE_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".m", ".mm", ".rs", ".swift", ".go")
# realm::IncorrectThreadException    org.tensorflow.lite.Interpreter.run
_QUALIFIED_NAME = re.compile(r"(?<![\w.:/])[A-Za-z]\w*+(?:(?:::|\.)[A-Za-z~]\w*+)++(?!/)", re.ASCII)
# JNI DETECTED ERROR IN APPLICATION: ... from boolean com.example.Map.draw(long)
_JNI_CALLER = re.compile(r"\bfrom [\w.$\[\]]++ (?P<method>[\w.$]++)\(", re.ASCII)
# terminating due to uncaught exception of type ink::Dry: no ink
# terminate called after throwing an instance of 'ink::Dry'
CXX_EXCEPTION = re.compile(r"(?:exception of type |throwing an instance of ')(?P<type>[\w:]*\w)")
#: Everybody's code throws their types.
_COMMON_NAMESPACES = ("std", "boost", "nlohmann", "fmt", "absl", "google", "facebook")


@dataclass(frozen=True, slots=True)
class Mention:
    owner: OwnerRule
    #: A function, a type or a file's name without its folders. Empty if the wording showed it.
    name: str = ""
    unit: Unit | None = None


def mention_in(crash: Crash, libraries: Sequence[OwnerRule], app: AppCode) -> Mention | None:
    if not crash.message:
        return None
    mentions = _mentions(crash.message[:MAX_MESSAGE], libraries, app)
    return next((found for found in mentions if found.owner.kind is not Kind.SYSTEM), None)


def _mentions(message: str, libraries: Sequence[OwnerRule], app: AppCode) -> Iterator[Mention]:
    for file in _SOURCE.findall(message):
        if file.endswith(_SOURCE_ENDINGS) and (owner := _owner_of_file(file, libraries)):
            yield Mention(owner, re.split(r"[/\\]", file)[-1])
    for name in _QUALIFIED_NAME.findall(without_file_names(message)):
        own = next((library for library in libraries if name in library.symbols), None)
        owner = own or listed.by_symbol(name)
        if owner:
            yield Mention(owner, name)
    if owner := listed.by_message(message):
        yield Mention(owner)
    if "JNI DETECTED ERROR" in message and (caller := _JNI_CALLER.search(message)):
        yield from _unlisted(caller["method"], Frame(language=Language.JAVA), app)
    if thrown := CXX_EXCEPTION.search(message):
        yield from _unlisted_exception(thrown["type"], app)


def _unlisted_exception(name: str, app: AppCode) -> Iterator[Mention]:
    namespace, _, rest = name.partition("::")
    is_known = listed.by_symbol(name) or systems.owner_by_name(Frame(), name, None)
    if rest and namespace not in _COMMON_NAMESPACES and not is_known:
        yield from _unlisted(name, Frame(), app)


def _unlisted(name: str, frame: Frame, app: AppCode) -> Iterator[Mention]:
    if app.holds(frame, name):
        yield Mention(APP, name)
    elif unit := unit_of(frame, name):
        yield Mention(UNIDENTIFIED, name, unit)


def _owner_of_file(file: str, libraries: Sequence[OwnerRule]) -> OwnerRule | None:
    if file.endswith(".swift") and file.count("/") == 1:
        module = file.partition("/")[0]  # Swift prints a file's module in place of its folders.
        return listed.first_with(module, libraries) or listed.by_module(module)
    return owner_of_source(file) or (APP if is_app_source(file, has_module=True) else None)
