"""Finding the crashes, hangs and memory kills in MetricKit's JSON.

Up to iOS 26, a payload lists diagnostics, each with its own `diagnosticMetaData`. From iOS 27, a
report holds one diagnostic beside an `environment`.
"""

from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Kind, Platform
from ingest.formats.apple.metrickit import call_tree, metadata
from ingest.formats.fields.partial import mark_partial
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.embedded_json import Node

#: By the key of a report's diagnostic, to which a payload adds an "s". The app survives the last.
KINDS = {
    "crashDiagnostic": Kind.NATIVE,
    "hangDiagnostic": Kind.HANG,
    "memoryExceptionDiagnostic": Kind.MEMORY,
    "cpuExceptionDiagnostic": None,
    "diskWriteExceptionDiagnostic": None,
    "appLaunchDiagnostic": None,
}
TREE_KEYS = ("callStackTree", "callStacks", "callStackThreads")
KEYS = (*KINDS, *(f"{key}s" for key in KINDS), *TREE_KEYS, "timeStampEnd")
#: Of the diagnostics that the app survives.
MEASURES = ("totalCPUTime", "writesCaused", "totalBytesWritten", "launchDuration")

NO_CRASH = "This MetricKit payload holds no crash diagnostics, hangs or memory kills."
ONLY_SAMPLES = (
    "This is a MetricKit call tree of samples, which may show a hang or only heavy use of the CPU "
    "or disk. Upload the whole diagnostic."
)
ONLY_STACKS = "The call tree came without its diagnostic, so the kind of fault is unknown."


def read(document: Document) -> Iterator[Crash]:
    # Each object comes before those inside it, which are not to be read again on their own.
    inner: set[int] = set()
    for report in document.objects:
        node = report.node
        if id(node.value) in inner or not any(key in node.value for key in KEYS):
            continue
        refusal = NO_CRASH
        for kind, diagnostic in _diagnostics(node):
            inner.update((id(diagnostic.value), id(diagnostic["callStackTree"].value)))
            if kind:
                yield _crash(kind, diagnostic, node, report.is_whole)
            elif _is_bare(node) and call_tree.is_sampled(_tree(node)):
                refusal = ONLY_SAMPLES
        document.refusal = document.refusal or refusal


def _diagnostics(node: Node) -> Iterator[tuple[Kind | None, Node]]:
    """Yield the diagnostics that an object holds or is. Their kind is None if they are no crash."""
    for key, kind in KINDS.items():
        for diagnostic in filter(None, [node[key], *node[f"{key}s"]]):
            yield kind, diagnostic
    if any(node[key] for key in TREE_KEYS):
        yield _kind_by_content(node), node


def _kind_by_content(diagnostic: Node) -> Kind | None:
    facts = _facts(diagnostic)
    if facts["hangDuration"]:
        return Kind.HANG
    if facts["signal"] or facts["exceptionType"] or facts["terminationReason"]:
        return Kind.NATIVE
    if any(facts[measure] for measure in MEASURES):
        return None
    return Kind.NATIVE if call_tree.is_of_a_crash(_tree(diagnostic)) else None


def _crash(kind: Kind, diagnostic: Node, report: Node, is_whole: bool) -> Crash:
    crash = Crash("metrickit", Addressing.LOADED, Platform.APPLE, kind)
    facts = _facts(diagnostic)
    metadata.set_origin(crash, report["environment"] or facts)
    metadata.set_end_of_period(crash, report)
    metadata.set_fault(crash, facts)
    call_tree.set_stacks(crash, _tree(diagnostic))
    if not is_whole:
        mark_partial(crash, "The payload's JSON is cut off.")
    elif _is_bare(diagnostic):
        mark_partial(crash, ONLY_STACKS)
    return crash


def _facts(diagnostic: Node) -> Node:
    return diagnostic["diagnosticMetaData"] or diagnostic


def _tree(diagnostic: Node) -> Node:
    return diagnostic["callStackTree"] or diagnostic


def _is_bare(node: Node) -> bool:
    return bool(node["callStacks"] or node["callStackThreads"])
