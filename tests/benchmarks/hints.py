"""How many call sites of real stripped libraries get hints, and how many of those are right."""

from collections import Counter
from dataclasses import dataclass, field

from symbols.binaries.hint_table import HintKind
from symbols.binaries.index import Index
from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.lookup.call_sites import is_arm64_call
from symbols.lookup.image import Image
from tests.benchmarks.hint_truth import is_right, true_files
from tests.benchmarks.vendor_libraries import LITERT, ONNX_RUNTIME, Release

#: The rules were chosen on these.
TUNED_ON = [ONNX_RUNTIME[1], LITERT[1]]
_MACOS = "macosx_14_0_arm64"
HELD_OUT = [
    Release("Arrow", "pyarrow", "21.0.0", "pyarrow/libarrow.2100.dylib", _MACOS),
    Release("Faiss", "faiss-cpu", "1.12.0", "faiss/_swigfaiss.cpython-312-darwin.so", _MACOS),
]


@dataclass
class Score:
    """Call sites in unnamed functions, by the kind of their hint."""

    total: int = 0
    with_any: int = 0
    hinted: Counter = field(default_factory=Counter)
    checked: Counter = field(default_factory=Counter)
    right: Counter = field(default_factory=Counter)

    def add(self, calls, hints, names, files):
        self.total += calls
        self.with_any += calls if hints else 0
        for kind, text in hints:
            self.hinted[kind] += calls
            verdict = is_right(kind, text, names, files)
            if verdict is not None:
                self.checked[kind] += calls
                self.right[kind] += calls * verdict

    def __str__(self):
        kinds = ", ".join(map(self._describe, HintKind))
        return f"{self.with_any / self.total:.1%} of {self.total:,} call sites: {kinds}"

    def _describe(self, kind):
        share, checked = f"{kind} {self.hinted[kind] / self.total:.1%}", self.checked[kind]
        if not checked:
            return share
        return f"{share} ({self.right[kind] / checked:.1%} of {checked:,} right)"


def measure(folder, scale):
    for release in TUNED_ON + HELD_OUT:
        with Indexer(BuildLimits()) as indexer:
            indexer.index(release.stripped(), folder / release.name)
        yield f"{release}: {_score(release, Index(folder / release.name))}"


def _score(release, index):
    image, names, files, score = Image([index]), release.true_names(), true_files(release), Score()
    for start, end, exported, *_ in index.functions():
        if not exported:
            calls = sum(
                map(is_arm64_call, memoryview(index.code(start, end - start & ~3)).cast("I"))
            )
            if calls:
                score.add(calls, image.hints_at(start), names.get(start), files.get(start))
    return score
