"""Findings about uncaught exceptions, hangs and terminations for memory."""

import re

from crashboard.upstream.findings import terminations
from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import Finding, quote
from crashboard.upstream.findings.locks import awaited_lock
from ingest.crash import Crash, Kind
from ingest.grouping.hangs import idle_call
from ingest.grouping.walk import says_it_overflowed

# java.lang.NullPointerException     Cannot read property 'id' of undefined
# Null check operator used on a null value     undefined is not an object
_NULL = re.compile(
    r"Null(?:Pointer|Reference)Exception|Cannot (?:read|set) propert.{1,200} of (?:null|undefined)"
    r"|Null check operator used|(?:null|undefined) is not an object"
)
_OUT_OF_MEMORY = re.compile(r"OutOfMemory(?:Error|Exception)")


def findings_of_kind(crash: Crash) -> list[Finding]:
    if crash.kind is Kind.MEMORY and crash.termination:
        return [terminations.out_of_memory(crash.termination)]
    if crash.kind is Kind.MEMORY:
        text = "Probably the system ended the app for using too much memory."
        evidence = "The SDK found that the last run ended in the foreground, with no crash or exit."
        return [Finding("out_of_memory", text, False, evidence)]
    return _of_hang(crash) if crash.kind is Kind.HANG else _of_exception(crash)


def _of_exception(crash: Crash) -> list[Finding]:
    name = crash.exception or ""
    said = ": ".join(filter(None, [name, crash.message]))
    evidence = quote(said) if said else "The SDK marks it as unhandled."
    findings = []
    if _NULL.search(name) or _NULL.match(crash.message or ""):
        findings.append(Finding("null_dereference", "A null value was used.", True, evidence))
    if _OUT_OF_MEMORY.search(name):
        text = "Memory could not be allocated, though other code may have used it up."
        findings.append(Finding("out_of_memory", text, True, evidence))
    if says_it_overflowed(crash):
        findings.append(Finding("stack_overflow", "The stack overflowed.", True, evidence))
    text = "An exception was thrown and not caught."
    return [*findings, Finding("uncaught_exception", text, True, evidence)]


def _of_hang(crash: Crash) -> list[Finding]:
    evidence = quote(crash.message) if crash.message else "The report is of a hang."
    findings = [Finding("hang", "The main thread stopped responding.", True, evidence)]
    if lock := awaited_lock(crash):
        return [*findings, lock]
    if idle := terminations.idle_main_thread(crash):
        return [*findings, idle]
    if call := idle_call(default_calls(crash)):
        findings.append(terminations.idle_stack(f"The thread waits in {call.name}."))
    return findings
