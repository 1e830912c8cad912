"""Sign a crash: crashes with equal keys are the same issue."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from ingest.crash import Crash, Kind
from ingest.grouping import sanitizers, titles
from ingest.grouping.kills import kill_of
from ingest.grouping.kinds import heading_of
from ingest.grouping.message import is_stock, signed_message
from ingest.grouping.parts import Walk
from ingest.grouping.rules import Fault, Rules
from ingest.grouping.text import messages
from ingest.grouping.text.gists import Gist
from ingest.grouping.threads import thread_that_may_count
from ingest.grouping.walk import walk

_FAULT_REASONS = {
    Fault.ABORT: "The process ended itself, which is kept apart from a fault in the same place.",
    Fault.HEAP: "The crash is inside the allocator, which is kept apart from one in its caller.",
    Fault.OVERFLOW: "The stack overflowed, which is kept apart from a fault in the same place.",
}


@dataclass(frozen=True, slots=True)
class Decision:
    #: A position in its stack; None for the message, fault class or exception stack.
    frame: int | None
    kept: bool
    reason: str


@dataclass(frozen=True, slots=True)
class ComputedSignature:
    """What `sign` returns. The model `Signature` stores its key, title and marks."""

    key: str
    title: str
    library: str | None
    #: Nothing in the key is specific to one bug.
    weak: bool
    #: The key holds addresses, and will change when symbols arrive.
    provisional: bool
    summary: str
    decisions: list[Decision]


@dataclass(frozen=True, slots=True)
class SignedStack:
    """A signature with the walk that led to it, from which a site and an outline are read too."""

    #: A signal that a sanitizer caught is a plain signal here.
    crash: Crash
    rules: Rules
    walk: Walk
    signature: ComputedSignature
    #: Of a sanitizer's error, the accesses that the first one raced with.
    racing: Sequence[sanitizers.Access] = ()


def sign(crash: Crash, rules: Rules | None = None) -> ComputedSignature:
    return sign_stack(crash, rules).signature


def sign_stack(crash: Crash, rules: Rules | None = None) -> SignedStack:
    crash, rules = sanitizers.as_signal(crash), rules or Rules.default()
    if crash.sanitizer_error:
        accesses = sanitizers.accesses_of(crash, rules)
        signature = _sign_sanitizer_error(crash, crash.sanitizer_error, accesses)
        return SignedStack(crash, rules, accesses[0].walk, signature, racing=accesses[1:])
    result = walk(crash, rules)
    if crash.kind is not Kind.NATIVE or kill_of(crash):
        return SignedStack(crash, rules, result, _sign_other_kind(crash, result))
    return SignedStack(crash, rules, result, _sign_native(crash, result))


def _sign_native(crash: Crash, result: Walk) -> ComputedSignature:
    gist = signed_message(crash, result)
    weak = not result.is_conclusive and (not gist.text or is_stock(gist))
    thread = thread_that_may_count(crash) if weak else ""
    if not (gist.text or result.is_specific):
        gist = Gist.of_words(messages.bare_exception(crash.message))
    message = gist.text
    # With nothing else to go by, at least keep different signals apart.
    signal = "" if result.parts or message else crash.signal or crash.exception or ""
    main = titles.main_part(result)
    return ComputedSignature(
        key=_key(result, f"{gist.key} {messages.key_words(thread)}".strip(), signal),
        title=titles.title(result, message, signal, thread),
        library=main.call.frame.module if main else None,
        weak=weak,
        provisional=result.awaits_a_build,
        summary=titles.summary(result, has_message=bool(message), is_weak=weak),
        decisions=_frame_decisions(crash, result)
        + _other_decisions(crash, result, message, thread),
    )


def _sign_other_kind(crash: Crash, result: Walk) -> ComputedSignature:
    heading = heading_of(crash, result)
    message = heading.message.text
    weak = not (result.is_specific or heading.is_specific or message)
    main = titles.main_part(result)
    summary = titles.summary(result, has_message=bool(message), is_weak=weak)
    decisions = [*_frame_decisions(crash, result), Decision(None, True, heading.reason)]
    if crash.kind is Kind.EXCEPTION:
        decisions += _other_decisions(crash, result, message, "")
    return ComputedSignature(
        key=_key(result, heading.message.key, "", heading.label),
        title=heading.title,
        library=main.call.frame.module if main else None,
        weak=weak,
        provisional=result.awaits_a_build,
        summary=heading.summary or summary,
        decisions=decisions,
    )


def _sign_sanitizer_error(
    crash: Crash, error: str, accesses: list[sanitizers.Access]
) -> ComputedSignature:
    result = accesses[0].walk
    weak = not any(access.walk.is_conclusive for access in accesses)
    main = titles.main_part(result) if accesses[0].name else None
    reason = f"The sanitizer's error counts, as “{error}”. Its addresses, sizes and threads do not."
    return ComputedSignature(
        key=hash_lines([f"{result.is_fragment} {error}", *sanitizers.key_lines(accesses)]),
        title=sanitizers.title(error, accesses),
        library=main.call.frame.module if main else None,
        weak=weak,
        provisional=any(access.walk.awaits_a_build for access in accesses),
        summary=sanitizers.summary(accesses, is_weak=weak),
        decisions=[*_frame_decisions(crash, result), Decision(None, True, reason)],
    )


def exception_decisions(crash: Crash, rules: Rules) -> list[Decision]:
    """Explain `Crash.exception_frames`, for which a signature holds no decisions."""
    return _walk_decisions(walk(crash, rules), range(len(crash.exception_frames)))


def _key(result: Walk, words: str, signal: str, kind: str = "") -> str:
    texts = [part.text for part in result.parts] or [signal]
    if result.is_cycle:
        texts = sorted(set(texts))
    lines = [f"{result.fault} {result.is_fragment}{kind}", words, *texts]
    return hash_lines(lines)


def hash_lines(lines: list[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:32]


def _frame_decisions(crash: Crash, result: Walk) -> list[Decision]:
    positions = range(len(crash.frames))
    if crash.exception_frames:
        reason = "This frame ran after the exception was thrown."
        return [Decision(position, False, reason) for position in positions]
    return _walk_decisions(result, positions)


def _walk_decisions(result: Walk, positions: range) -> list[Decision]:
    kept = {part.call.position for part in result.parts}
    return [
        Decision(position, position in kept, f"This frame {result.reasons[position]}.")
        if position in result.reasons
        else Decision(position, False, "The signature was complete before this frame.")
        for position in positions
    ]


def _other_decisions(crash: Crash, result: Walk, message: str, thread: str) -> list[Decision]:
    decisions = []
    if crash.exception_frames:
        kept = ", ".join(dict.fromkeys(str(part.call.position) for part in result.parts))
        reason = f"The exception's own stack is used. Frames kept from it: {kept or 'none'}."
        decisions.append(Decision(None, True, reason))
    if result.fault:
        decisions.append(Decision(None, True, _FAULT_REASONS[result.fault]))
    if message:
        decisions.append(Decision(None, True, f"The message counts, as “{message}”."))
    elif messages.masked(crash.message):
        decisions.append(Decision(None, False, "The frames say more than the message."))
    if thread:
        reason = f"With so little else to go by, the thread counts, as “{thread}”."
        decisions.append(Decision(None, True, reason))
    return decisions
