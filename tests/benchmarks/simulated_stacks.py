"""Stacks along the direct calls of a real library, and their counterparts in its next release."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from ingest.grouping.descent import STRIPPED_DEPTH
from ingest.grouping.text.function_names import key_name
from symbols.binaries import elf, macho
from symbols.binaries.function_table import build_function_table
from symbols.binaries.indexer import plt
from symbols.binaries.linkage import Linkage

#: The highest byte of `bl`.
CALL = re.compile(rb"[\x94-\x97]")
#: "std::__1::vector::push_back", "onnxruntime::Tensor::~Tensor"
LEFT_OUT = re.compile(r"^(?:std|__gnu_cxx)::|::~|^__c(?:xa|lang)_")
ATTEMPTS = 20


class Site(NamedTuple):
    """A frame: where its function starts, and the instruction that it is at."""

    function: int
    address: int


class CallGraph:
    """The functions whose true names are known, less the standard library's and destructors."""

    def __init__(self, release):
        self.release = release
        reader, path = macho if release.is_macho else elf, release.stripped()
        self.identity, contents = reader.identify(path), reader.read(path)
        self.names = {}
        for start, names in release.true_names().items():
            if not any(LEFT_OUT.search(key_name(name)) for name in names):
                self.names[start] = names
        self.sizes = {}
        for function in build_function_table(contents, "arm64"):
            stays_named = release.is_macho and function.names
            if function.start in self.names and not stays_named:
                self.sizes[function.start] = function.end - function.start
        self.starts = defaultdict(list)
        for start in self.sizes:
            for name in self.names[start]:
                self.starts[name].append(start)
        #: Each function's call sites with their callees, and the sites that call each function.
        self.calls, self.callers = defaultdict(list), defaultdict(list)
        self._read_calls(path, contents.spans)
        self.sites = [site for sites in self.callers.values() for site in sites]

    def _read_calls(self, path, spans):
        data = path.read_bytes()
        linkage = None if self.release.is_macho else Linkage(memoryview(plt.linkage_table(path)))
        for start, size in self.sizes.items():
            span = next(span for span in spans if 0 <= start - span.address < span.size)
            offset = span.offset + start - span.address
            code = data[offset : offset + size]
            for found in CALL.finditer(code[3::4]):
                at = 4 * found.start()
                word = int.from_bytes(code[at : at + 4], "little")
                callee = start + at + 4 * ((word & 0x1FFFFFF) - (word & 0x2000000))
                if linkage and (name := linkage.imported_at(callee)):
                    callee = linkage.export_named(name)
                if callee in self.sizes and callee != start:
                    self.calls[start].append((Site(start, start + at), callee))
                    self.callers[callee].append(Site(start, start + at))

    def random_stack(self, random, depth):
        """Start at any call site, and follow calls from there."""
        while True:
            callers, function = [], random.choice(self.sites).function
            while len(callers) < depth - 1 and self.calls[function]:
                site, function = random.choice(self.calls[function])
                callers.insert(0, site)
            stack = (self._anywhere_in(function, random), *callers)
            if len({site.function for site in stack}) == depth:
                return stack

    def twin(self, stack, old):
        """Return an older release's stack as it is here, or None if its path is gone."""
        top = stack[0]
        for start in self._namesakes(old, top.function):
            share = (top.address - top.function) * self.sizes[start] // old.sizes[top.function]
            twin = [Site(start, start + share // 4 * 4)]
            for callee, site in pairwise(stack):
                namesakes = self._namesakes(old, site.function)
                ours = [s for s in self.callers[twin[-1].function] if s.function in namesakes]
                theirs = [s for s in old.callers[callee.function] if s.function == site.function]
                if not ours:
                    break
                twin.append(ours[min(theirs.index(site), len(ours) - 1)])
            else:
                return tuple(twin)
        return None

    def near_miss(self, stack, random):
        """Return a stack that has another top function, or other callers under the same top."""
        for _ in range(ATTEMPTS):
            changed = random.randrange(STRIPPED_DEPTH)
            if changed:
                miss = list(stack[:changed])
                while len(miss) < len(stack) and self.callers[miss[-1].function]:
                    miss.append(random.choice(self.callers[miss[-1].function]))
            else:
                site, callee = random.choice(self.calls[stack[1].function])
                miss = [self._anywhere_in(callee, random), site, *stack[2:]]
            is_whole = len({site.function for site in miss}) == len(stack)
            if is_whole and miss[changed].function != stack[changed].function:
                return tuple(miss)
        return None

    def is_same_bug(self, stack, old, old_stack):
        """Tell by their true names whether the frames that a signature rests on are the same."""
        pairs = zip(stack[:STRIPPED_DEPTH], old_stack, strict=False)
        return all(self.names[ours.function] & old.names[theirs.function] for ours, theirs in pairs)

    def _namesakes(self, old, function):
        return sorted({start for name in old.names[function] for start in self.starts[name]})

    def _anywhere_in(self, function, random):
        return Site(function, function + random.randrange(0, self.sizes[function], 4))


class Trial(NamedTuple):
    issues: list
    #: In the new release. There is none for an issue whose path is gone.
    twins: list
    #: Near misses and unrelated stacks.
    others: list


def trial(old, new, random, depth, count):
    issues = {}
    while len(issues) < count:
        stack = old.random_stack(random, depth)
        issues.setdefault(tuple(site.function for site in stack[:STRIPPED_DEPTH]), stack)
    twins = list(filter(None, (new.twin(stack, old) for stack in issues.values())))
    near_misses = list(filter(None, (new.near_miss(stack, random) for stack in twins)))
    unrelated = [new.random_stack(random, depth) for _ in range(count)]
    return Trial(list(issues.values()), twins, near_misses + unrelated)
