"""Put the owners of a crash in order, each with its reason."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from crashboard.upstream.findings.instructions import is_illegal_instruction
from crashboard.upstream.findings.terminations import blames_nobody
from crashboard.upstream.owner_rules import IN_HOUSE, KNOWN, Kind, OwnerRule
from crashboard.upstream.owners import blame
from crashboard.upstream.owners.app_code import AppCode
from crashboard.upstream.owners.attribution import APP, UNIDENTIFIED, Attribution, Claim
from crashboard.upstream.owners.messages import Mention, mention_in
from crashboard.upstream.owners.names import Unit, function_of, library_file
from crashboard.upstream.repository_paths import Prefix
from crashboard.upstream.trackers import Tracker
from ingest.crash import Crash, Platform
from ingest.crash import Kind as CrashKind
from ingest.grouping import Rules
from ingest.grouping.calls import Call, calls_of
from ingest.grouping.kills import kill_of

MAX_OWNERS = 8
_NO_TRACKER = "An admin can set the project's tracker in its settings."

_NO_FRAME = "No frame shows whose code is at fault, so start with the app's own team."
_EMULATOR = KNOWN["Android Emulator"]
_WHOSE = {Kind.APP: "the app's own code", Kind.UNIDENTIFIED: "code of no known owner"}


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
    #: Of unidentified code or an unlisted package: what a project would record an owner for.
    unit: Unit | None = None


def chain(
    crash: Crash,
    libraries: Sequence[OwnerRule] = (),
    own_tracker: Tracker | None = None,
    own_code: Collection[str] = (),
    prefixes: Sequence[Prefix] = (),
) -> list[Owner]:
    """Return who should get a report, best first.

    `libraries` override the built-in ones, and `own_code` names the units that are the app's.
    `prefixes` lead into the project's repository.
    """
    calls = calls_of(crash, Rules.default())
    app = AppCode(crash, calls, own_code, prefixes)
    claims = [] if blames_nobody(crash) else Attribution(crash, calls, libraries, app).claims()
    owners = _in_stack_order(claims, crash)
    claim = blame.recursing_claim(crash, claims)
    if claim and claim.owner is not claims[0].owner:
        recursing = _owner([claim], crash, is_top=False)
        reason = f"{recursing.reason} That call repeats until the stack is full."
        owners = _led_by(replace(recursing, reason=reason), owners)
    elif owners and owners[0].kind is Kind.SYSTEM:
        owners = _with_caller_first(owners, crash, calls, claims)
    if blame.is_script_error(crash, calls):
        reason = "The app's code threw an error that nothing caught. Its runtime passed it on."
        owners = _led_by(_without_frame(APP, reason), owners)
    elif _shows_little(owners):
        owners = _with_mention(owners, mention_in(crash, libraries, app))
    owners = owners or [_last_resort(crash, calls)]
    if crash.emulator and crash.platform is Platform.ANDROID and is_illegal_instruction(crash):
        owners = _led_by(_emulator(owners[0]), owners)
    return [_with_own_tracker(owner, own_tracker) for owner in owners[:MAX_OWNERS]]


def _in_stack_order(claims: Sequence[Claim], crash: Crash) -> list[Owner]:
    by_owner: dict[tuple[str, str | None], list[Claim]] = {}
    for claim in claims:
        # Unidentified code outside any library is listed once, and not for each namespace.
        file = library_file(claim.call.frame) if claim.owner is UNIDENTIFIED else None
        by_owner.setdefault((claim.owner.name, file), []).append(claim)
    top = claims[0].call if claims and crash.starts_at_top else None
    first_owners = list(by_owner.values())[:MAX_OWNERS]
    return [_owner(own, crash, is_top=own[0].call is top) for own in first_owners]


def _owner(claims: Sequence[Claim], crash: Crash, is_top: bool) -> Owner:
    event = "hang" if crash.kind is CrashKind.HANG else "crash"
    rule = claims[0].owner
    # A name that the library's patterns match is the best evidence, and the best search.
    matching = (c for c in claims if not is_top and function_of(c.call) in rule.symbols)
    named = (claim for claim in claims if function_of(claim.call))
    claim = next(matching, None) or next(named, claims[0])
    function, module = function_of(claim.call), claim.call.frame.module
    whose = _WHOSE.get(rule.kind, "its code")
    if claim.shared_with:
        whose = f"a file that holds the app's own code beside that of {claim.shared_with.name}"
    is_nearest_export = function and not (claim.call.function or claim.call.frame.language)
    code = f"unnamed code after {function}" if is_nearest_export else function
    where = " in ".join(filter(None, [code, module])) or "unnamed code"
    return Owner(
        name=_name(rule, claim.unit),
        reason=f"The {event} is {'in' if is_top else 'under a call from'} {whose}: "
        f"frame {claim.call.position}, {where}.",
        tracker=rule.tracker,
        kind=rule.kind,
        function=function,
        module=module,
        advice=rule.advice,
        unit=claim.unit,
    )


def _name(rule: OwnerRule, unit: Unit | None) -> str:
    return f"{unit.name} (unidentified)" if unit and rule is UNIDENTIFIED else rule.name


def _with_caller_first(
    owners: list[Owner], crash: Crash, calls: Sequence[Call], claims: Sequence[Claim]
) -> list[Owner]:
    """Move the OS to the end where it only met its caller's mistake."""
    system, *callers = owners
    if crash.kind is CrashKind.HANG or kill_of(crash):
        outcome = "It waited for the OS."
    elif blame.is_refusal(crash, calls):
        outcome = "The OS refused that call."
    elif blame.failed_in_jni(calls, claims):
        outcome = "Android's runtime failed in a JNI call, most likely on what it was given."
    elif blame.failed_on_entry(crash, claims):
        outcome = "The OS failed at once, most likely on a pointer that it was given."
    elif callers and blame.used_a_released_object(crash, calls):
        outcome = "The OS most likely met an object that was released too early."
    else:
        return owners
    if not callers:
        return [_without_frame(APP, _NO_FRAME), system]
    return [replace(callers[0], reason=f"{callers[0].reason} {outcome}"), *callers[1:], system]


def _shows_little(owners: Sequence[Owner]) -> bool:
    """Whether the stack leads to nobody but the OS, or to a file that may hold anything."""
    if not owners or all(owner.kind is Kind.SYSTEM for owner in owners):
        return True
    first = owners[0]
    return first.kind is Kind.UNIDENTIFIED or (first.kind is Kind.APP and not first.function)


def _with_mention(owners: list[Owner], mention: Mention | None) -> list[Owner]:
    if not mention or (mention.unit and owners and owners[0].unit):
        return owners  # Of two unidentified names, the stack's is the more exact.
    return _led_by(_mentioned(mention), owners)


def _last_resort(crash: Crash, calls: Sequence[Call]) -> Owner:
    """A refusal, a kill or an object released too early is the app's, whichever code did it."""
    is_the_apps = blame.is_refusal(crash, calls) or blame.used_a_released_object(crash, calls)
    return _without_frame(APP if is_the_apps else UNIDENTIFIED, _NO_FRAME)


def _mentioned(mention: Mention) -> Owner:
    if not mention.name:
        return _without_frame(mention.owner, "The crash's message is one of its own.")
    whose = _WHOSE.get(mention.owner.kind, "its code")
    reason = f"The crash's message names {whose}: {mention.name[:200]}."
    owner = _without_frame(mention.owner, reason)
    return replace(
        owner, name=_name(mention.owner, mention.unit), module=mention.name, unit=mention.unit
    )


def _emulator(top: Owner) -> Owner:
    reason = "The device is an emulator, and its CPU refused an instruction."
    return replace(_without_frame(_EMULATOR, reason), function=top.function, module=top.module)


def _without_frame(rule: OwnerRule, reason: str) -> Owner:
    return Owner(rule.name, reason, rule.tracker, rule.kind, advice=rule.advice)


def _led_by(first: Owner, owners: Sequence[Owner]) -> list[Owner]:
    """A message's path may identify what the stack only named."""
    names = (first.name, _name(UNIDENTIFIED, Unit(first.name)))
    return [first, *(owner for owner in owners if owner.name not in names)]


def _with_own_tracker(owner: Owner, own_tracker: Tracker | None) -> Owner:
    if owner.kind not in IN_HOUSE:
        return owner
    return replace(owner, tracker=own_tracker, advice="" if own_tracker else _NO_TRACKER)
