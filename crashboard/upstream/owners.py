"""Read a chain of owners off a stack: whose code crashed, and whose code called it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from crashboard.upstream.findings.instructions import is_illegal_instruction
from crashboard.upstream.findings.rules import blames_the_caller
from crashboard.upstream.findings.terminations import blames_nobody
from crashboard.upstream.owner_rules import KNOWN, Kind, OwnerRule
from crashboard.upstream.trackers import Tracker
from ingest.crash import Crash, Platform
from ingest.crash import Kind as CrashKind
from ingest.grouping import Rules, is_system, short_name
from ingest.grouping.calls import Call, after_handlers, calls_of
from ingest.grouping.kills import kill_of
from ingest.grouping.rules import Role

MAX_OWNERS = 8
APP = "Your app"

_SYSTEMS = {library.platform: library for library in KNOWN.values() if library.platform}
_OTHER_SYSTEM = OwnerRule(
    "The operating system", kind=Kind.SYSTEM, advice="Report it to the system's maker."
)
_DRIVERS = [library for library in KNOWN.values() if library.kind is not Kind.LIBRARY]
_EMULATOR = KNOWN["Android Emulator"]


@dataclass(frozen=True, slots=True)
class Owner:
    name: str
    reason: str
    tracker: Tracker | None
    kind: Kind
    #: Its topmost named function and its library: what to search its tracker for.
    function: str | None = None
    module: str | None = None
    advice: str = ""


def chain(
    crash: Crash, libraries: Sequence[OwnerRule] = (), own_tracker: Tracker | None = None
) -> list[Owner]:
    """Return who should get a report, best first. `libraries` override the built-in ones."""
    advice = "" if own_tracker else "An admin can set the project's tracker in its settings."
    app = OwnerRule(APP, tracker=own_tracker, kind=Kind.APP, advice=advice)
    owned: dict[OwnerRule, list[Call]] = {}
    attributed = [] if blames_nobody(crash) else list(_attribute(crash, libraries, app))
    for library, call in attributed:
        owned.setdefault(library, []).append(call)
    top = attributed[0][1] if attributed and crash.starts_at_top else None
    owners = [_owner(library, calls, is_top=calls[0] is top) for library, calls in owned.items()]
    if not owners:
        reason = "No frame shows whose code is at fault, so start with the app's own team."
        owners = [Owner(APP, reason, own_tracker, Kind.APP, advice=advice)]
    if owners[0].kind is Kind.SYSTEM and owners[1:] and blames_the_caller(crash):
        system, caller, *rest = owners
        has_waited = crash.kind is CrashKind.HANG or kill_of(crash)
        outcome = "It waited for the OS" if has_waited else "The OS refused that call"
        reason = f"{caller.reason} {outcome}."
        owners = [replace(caller, reason=reason), *rest, system]
    if crash.emulator and crash.platform is Platform.ANDROID and is_illegal_instruction(crash):
        owners = [_emulator(owners[0]), *(o for o in owners if o.kind is not Kind.EMULATOR)]
    return owners[:MAX_OWNERS]


def _attribute(
    crash: Crash, own: Sequence[OwnerRule], app: OwnerRule
) -> Iterator[tuple[OwnerRule, Call]]:
    """Yield each call that has an owner, once with each of its owners."""
    calls = _accountable_calls(crash)
    # Symbols come first, because one file often holds several projects.
    by_symbol = [_by_symbol(call, own, crash.platform) for call in calls]
    by_module = [_by_module(call.frame.module, own) for call in calls]
    hosts = [library for library in (*by_symbol, *by_module) if library and library.vendors]
    is_top = True
    for index, call in enumerate(calls):
        library = by_symbol[index] or _enclosing(calls, by_symbol, index) or by_module[index] or app
        library = next((host for host in hosts if library.name in host.vendors), library)
        # The OS calls back into everything, so it owns only the frames on top.
        if is_top or library.kind is not Kind.SYSTEM:
            for owner in _with_shipper(library, call, own):
                yield owner, call
        is_top = is_top and library.kind is Kind.SYSTEM


def _with_shipper(library: OwnerRule, call: Call, own: Sequence[OwnerRule]) -> list[OwnerRule]:
    """Add the project's library whose file holds the code. It comes before a built-in one."""
    shipper = _first_with(call.frame.module, own)
    if not shipper:
        return [library]
    if shipper.name == library.name:
        return [shipper]
    return [library, shipper] if library in own else [shipper, library]


def _accountable_calls(crash: Crash) -> list[Call]:
    """Leave out machinery and code such as `memcpy`, which fail on their callers' behalf."""
    calls = calls_of(crash, Rules.default())
    above_root = takewhile(lambda call: call.role is not Role.ROOT, calls[after_handlers(calls) :])
    return [call for call in above_root if call.is_located and call.is_accountable]


def _by_symbol(call: Call, own: Sequence[OwnerRule], platform: Platform | None) -> OwnerRule | None:
    name, module = _function(call), call.frame.module
    if library := next((library for library in own if name in library.symbols), None):
        return library
    if is_system(call.frame):
        # Whatever its symbols say, the OS's copy of a library is the OS's to fix.
        system = _SYSTEMS.get(platform) if platform else None
        return _first_with(module, [*own, *_DRIVERS]) or system or _OTHER_SYSTEM
    return _known_symbol(name)


def _by_module(module: str | None, own: Sequence[OwnerRule]) -> OwnerRule | None:
    return _first_with(module, own) or _known_module(module)


def _enclosing(calls: list[Call], matches: list[OwnerRule | None], index: int) -> OwnerRule | None:
    """Give a library's private function to the owner of the function that called it.

    It shows as an unnamed frame, or as a plain C name on the way into another known library.
    """
    call = calls[index]
    if call.name and not (call.name.isidentifier() and any(matches[:index])):
        return None
    for caller, library in zip(calls[index + 1 :], matches[index + 1 :], strict=True):
        if caller.frame.module not in (call.frame.module, None):
            break
        if caller.name:
            return library
    return None


@lru_cache(maxsize=4_096)
def _known_symbol(name: str | None) -> OwnerRule | None:
    return next((library for library in KNOWN.values() if name in library.symbols), None)


@lru_cache(maxsize=4_096)
def _known_module(module: str | None) -> OwnerRule | None:
    return _first_with(module, KNOWN.values())


def _first_with(module: str | None, libraries: Iterable[OwnerRule]) -> OwnerRule | None:
    return next((library for library in libraries if module in library.modules), None)


def _function(call: Call) -> str | None:
    return short_name(call.function) if call.function else None


def _owner(library: OwnerRule, calls: Sequence[Call], is_top: bool) -> Owner:
    # A name that the library's patterns match is the best evidence, and the best search.
    matching = (call for call in calls if not is_top and _function(call) in library.symbols)
    call = next(matching, None) or next((call for call in calls if call.name), calls[0])
    whose = "the app's own code" if library.kind is Kind.APP else "its code"
    where = " in ".join(filter(None, [_function(call), call.frame.module])) or "unnamed code"
    return Owner(
        name=library.name,
        reason=f"The crash is {'in' if is_top else 'under a call from'} {whose}: "
        f"frame {call.position}, {where}.",
        tracker=library.tracker,
        kind=library.kind,
        function=_function(call),
        module=call.frame.module,
        advice=library.advice,
    )


def _emulator(top: Owner) -> Owner:
    return replace(
        top,
        name=_EMULATOR.name,
        reason="The device is an emulator, and its CPU refused an instruction.",
        tracker=_EMULATOR.tracker,
        kind=Kind.EMULATOR,
        advice=_EMULATOR.advice,
    )
