"""Recognising a crash in the next release of a stripped library. docs/stripped.md has the method."""

import itertools
import random
from collections import Counter

from ingest.formats.read_file import read
from ingest.grouping import sign_stack
from ingest.grouping.matching import Grouper, best_match, compare_each, outline_of, ranked
from ingest.resolution import resolve
from symbols.lookup.folder_catalog import FolderCatalog
from tests.benchmarks.measuring import Row
from tests.benchmarks.simulated_stacks import CallGraph, trial
from tests.benchmarks.vendor_libraries import EXECUTORCH, LITERT, ONNX_RUNTIME
from tests.support import crashy

ISSUES = 300
SEEDS = (2, 3)
DEPTHS = (3, 5)
LOAD_ADDRESS = 0x104000000


def measure(folder, scale):
    for releases in (ONNX_RUNTIME, LITERT, EXECUTORCH):
        with FolderCatalog([release.anonymous() for release in releases]) as catalog:
            for old, new in itertools.pairwise(map(CallGraph, releases)):
                for depth in DEPTHS:
                    counts = Counter()
                    for seed in SEEDS:
                        stacks = trial(old, new, random.Random(seed), depth, round(ISSUES * scale))
                        counts += tally(old, new, stacks, catalog)
                    title = f"{old.release} to {new.release.version}, {depth} frames"
                    yield from rows(title, counts)


def rows(title, counts):
    yield Row(f"{title}: recall", counts["found"], counts["issues"], "stacks", at_least=0.45)
    answers = counts["found"] + counts["wrong"]
    yield Row("  precision", counts["found"], answers, "answers", at_least=0.88)
    yield Row("  twins joined / issues", counts["twins joined"], counts["issues"], "")
    yield Row("  right / joined", counts["right joins"], max(counts["joins"], 1), "", at_least=1)


def tally(old, new, stacks, catalog):
    """Offer each of the new release's stacks to a project that has only the old one's issues."""
    grouper, known, counts = Grouper(), {}, Counter(issues=len(stacks.issues))
    for stack in stacks.issues:
        key, outline = analyse(report(old, stack), catalog)
        known.setdefault(key, stack)
        counts["joins"] += bool(grouper.add(key, outline).match)  # They are all different bugs.
    old_stacks = list(known.values())
    for number, stack in enumerate(stacks.twins + stacks.others):
        _, outline = analyse(report(new, stack), catalog)
        compared = compare_each(outline, grouper.candidates(outline))
        if choices := ranked(compared):
            joined = best_match(outline, compared) if choices[0].likeness.may_join else None
            choice = joined or choices[0]
            is_right = new.is_same_bug(stack, old, old_stacks[choice.candidate.signature])
            count(counts, is_twin=number < len(stacks.twins), is_right=is_right, is_join=joined)
    return counts


def count(counts, *, is_twin, is_right, is_join):
    """A random stack that happens to be an old bug earns nothing: popular paths would flatter."""
    counts.update(found=is_right and is_twin, wrong=not is_right)
    if is_join:
        counts.update({"joins": 1, "right joins": is_right, "twins joined": is_right and is_twin})


def analyse(text, catalog):
    (crash,) = read(text.encode()).crashes
    resolved = resolve(crash, catalog)
    assert not any(frame.function for frame in resolved.frames), text
    stack = sign_stack(resolved)
    return stack.signature.key, outline_of(stack)


def report(graph, stack):
    """Write what the OS would: Apple's report for a dylib, and otherwise a tombstone."""
    name, build_id = graph.release.name, graph.identity.build_id
    if not graph.release.is_macho:
        text = crashy.tombstone([site.address for site in stack], build_id)
        return text.replace("libcrashy.so", name)
    lines = [
        "Process: Example [4242]",
        "Code Type: ARM-64 (Native)",
        "OS Version: macOS 15.5 (24F74)",
        "Exception Type: EXC_BAD_ACCESS (SIGSEGV)",
        "",
        "Thread 0 Crashed:",
    ]
    for number, site in enumerate(stack):
        offset = site.address + (4 if number else 0)  # A caller's is its return address.
        lines.append(
            f"{number}   {name}  {LOAD_ADDRESS + offset:#018x} {LOAD_ADDRESS:#x} + {offset}"
        )
    span = f"{LOAD_ADDRESS:#x} - {LOAD_ADDRESS + 0x2000000:#x}"
    path = f"/Applications/Example.app/Contents/Frameworks/{name}"
    lines += ["", "Binary Images:", f"{span} {name} arm64 <{build_id}> {path}"]
    return "\n".join(lines) + "\n"
