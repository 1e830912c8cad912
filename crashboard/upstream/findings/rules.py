"""Short statements about a resolved crash, each with its evidence.

They come from general rules, never from knowing a particular bug. A finding is certain when the
report itself says so, and likely when it is our reading of the evidence.
"""

from collections.abc import Callable

from crashboard.upstream.findings import (
    addresses,
    exceptions,
    heap,
    instructions,
    protections,
    runtimes,
    sanitizers,
    stack,
    system,
    translation,
)
from crashboard.upstream.findings.calls import remembering_calls
from crashboard.upstream.findings.evidence import Finding
from crashboard.upstream.findings.kinds import findings_of_kind
from crashboard.upstream.findings.page_size import page_size
from crashboard.upstream.findings.terminations import (
    failed_to_load,
    findings_of_kill,
    passed_memory_limit,
)
from ingest.crash import Crash, Kind
from ingest.grouping.kills import kill_of
from ingest.grouping.sanitizers import as_signal

Rule = Callable[[Crash], Finding | None]

_RULES: list[Rule] = [
    failed_to_load,
    passed_memory_limit,
    addresses.null_dereference,
    instructions.illegal_instruction,
    instructions.cpu_feature,
    stack.stack_overflow,
    addresses.misaligned_access,
    heap.heap_error,
    protections.refused_pointer,
    protections.pointer_authentication,
    protections.guard_violation,
    protections.stack_smashing,
    page_size,
    exceptions.uncaught_exception,
    runtimes.rust_panic,
    runtimes.actor_isolation,
    runtimes.swift_trap,
    runtimes.jni_misuse,
    translation.translated_code,
    system.gpu_driver,
    addresses.page_boundary,
    system.system_only,
]
#: Where one of these applies, the OS only refused or detected a mistake of its caller.
_CALLERS_MISTAKES: list[Rule] = [
    failed_to_load,
    passed_memory_limit,
    page_size,
    protections.guard_violation,
    protections.refused_pointer,
    exceptions.uncaught_exception,
    runtimes.actor_isolation,
    runtimes.jni_misuse,
    runtimes.swift_trap,
    sanitizers.named_error,
    translation.translated_code,
]
#: A Java or Dart exception may carry the message of a native failure.
_RULES_FOR_EXCEPTIONS: list[Rule] = [page_size, runtimes.rust_panic]


def findings_for(crash: Crash) -> list[Finding]:
    """Return what can be said about the crash, certain findings first."""
    if crash.kind is Kind.EXCEPTION:
        return [*_apply(_RULES_FOR_EXCEPTIONS, crash), *findings_of_kind(crash)]
    if crash.kind is not Kind.NATIVE:
        return findings_of_kind(crash)
    if findings := findings_of_kill(crash):
        return findings
    findings = _apply(_RULES, as_signal(crash))
    if named := sanitizers.named_error(crash):
        findings = [named, *(finding for finding in findings if finding.kind != named.kind)]
    if any(finding.kind in ("stack_overflow", "heap_error") for finding in findings):
        # Both end at a guard page, which then needs no other explanation.
        findings = [finding for finding in findings if finding.kind != "page_boundary"]
    return sorted(findings, key=lambda finding: not finding.certain)


def _apply(rules: list[Rule], crash: Crash) -> list[Finding]:
    """Return one finding of each kind: the first that is certain, or else the first."""
    with remembering_calls(crash):
        findings = [rule(crash) for rule in rules]
    by_kind: dict[str, Finding] = {}
    for finding in filter(None, findings):
        earlier = by_kind.get(finding.kind)
        if not earlier or (finding.certain and not earlier.certain):
            by_kind[finding.kind] = finding
    return list(by_kind.values())


def blames_the_caller(crash: Crash) -> bool:
    """Whether code that crashed this way was, as a rule, called wrongly."""
    if crash.kind is not Kind.NATIVE or kill_of(crash):
        return True
    return any(rule(crash) for rule in _CALLERS_MISTAKES)
