"""Findings about an app that the system ended: for not responding, for memory, or at its launch."""

import re

from crashboard.upstream.findings.addresses import null_dereference
from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import Finding, quote, statement
from crashboard.upstream.findings.protections import pointer_authentication
from ingest.crash import Crash, Kind, Termination
from ingest.grouping import Rules, is_system
from ingest.grouping.hangs import waits_for_events
from ingest.grouping.kills import WATCHDOG, kill_of
from ingest.grouping.memory import circumstances, megabytes
from ingest.grouping.walk import walk

# (Limit 2098 MB) Crossed High Water Mark     RESOURCE_TYPE_MEMORY (limit=2098 MB, unused=0x0)
_MEMORY_RESOURCE = re.compile(r"RESOURCE_TYPE_MEMORY|High Water ?Mark|limit[ =]\d++ ?MB", re.I)
_STATES = {True: "in the foreground", False: "in the background", None: None}


def findings_of_kill(crash: Crash) -> list[Finding]:
    """Return the findings of a kill. The rules that read a fault from the stack do not apply."""
    kill, termination = kill_of(crash), crash.termination
    if not (kill and termination):
        return []
    if kill is WATCHDOG:
        findings = [_watchdog(termination), idle_main_thread(crash)]
    else:
        findings = [Finding("terminated", kill.explanation, True, _reason(termination))]
    # An app can fault, and then hang in its own handler until it is killed.
    return list(filter(None, [*findings, null_dereference(crash), pointer_authentication(crash)]))


def _watchdog(termination: Termination) -> Finding:
    evidence = _reason(termination)
    event = termination.reason and f"during “{termination.reason}”"
    if when := ", ".join(filter(None, [event, _STATES[termination.in_foreground]])):
        evidence += f" It came {when}."
    return Finding("watchdog", WATCHDOG.explanation, True, evidence)


def _reason(termination: Termination) -> str:
    return f"The termination reason is {termination.label}."


def idle_main_thread(crash: Crash) -> Finding | None:
    if not waits_for_events(default_calls(crash)):
        return None
    return idle_stack("The thread waits for events in its run loop.")


def idle_stack(evidence: str) -> Finding:
    text = "Probably the stack was taken after the hang, and does not show its cause."
    return Finding("idle_stack", text, False, evidence)


def failed_to_load(crash: Crash) -> Finding | None:
    if not crash.termination or crash.termination.namespace != "DYLD":
        return None
    text = (
        "The dynamic loader ended the app, because it could not load a library or find a symbol. "
        "As a rule, a framework is not embedded or not signed, or the OS is too old for an API."
    )
    return Finding("terminated", text, True, _reason(crash.termination))


def passed_memory_limit(crash: Crash) -> Finding | None:
    """Under a debugger, and in some extensions, the limit raises an exception with a stack."""
    said = statement(crash, _MEMORY_RESOURCE) if crash.exception == "EXC_RESOURCE" else None
    if not said:
        return None
    text = "The app passed its memory limit here, though other code may have used most of it."
    return Finding("out_of_memory", text, True, quote(said))


def out_of_memory(termination: Termination) -> Finding:
    text = f"The system killed the app{circumstances(termination)}."
    evidence = f"The system's reason is “{termination.reason}”."
    if termination.footprint:
        evidence += f" Its footprint was last measured at {megabytes(termination.footprint)}"
        evidence += ", so its limit is no higher." if termination.limit else "."
    return Finding("out_of_memory", text, True, evidence)


def blames_nobody(crash: Crash) -> bool:
    """Whether the system ended the app for a reason that no frame of its stack shows."""
    if kill := kill_of(crash):
        return not (kill.stack_counts and walk(crash, Rules.default()).is_specific)
    if failed_to_load(crash):
        return all(is_system(frame) or not frame.module for frame in crash.frames)
    return crash.kind is Kind.HANG and bool(idle_main_thread(crash))
