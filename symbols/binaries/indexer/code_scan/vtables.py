"""Which C++ class each virtual method belongs to, from the vtables of the Itanium ABI.

    vtable      offset to top, pointer to the type info, a pointer for each method
    type info   a pointer for the runtime, pointer to the mangled name, and then one of:
                nothing; a pointer to the only base; flags, a count and (pointer, offset) per base

Stripping leaves all of this in place, unless the code was compiled with -fno-rtti.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from symbols.binaries.indexer.code_scan.pointers import Pointers
from symbols.binaries.indexer.code_scan.program import Program

WORD = 8
#: A longer run of pointers has most likely run on into a table of functions.
MAX_SLOTS = 128
MAX_BASES = 32
MAX_OFFSET_TO_TOP = 1 << 20
#: "5Model", "N4acme5ModelE", "ZN4acme4loadEvE3$_0". GCC puts a star before a private class.
CLASS_NAME = re.compile(r"\*?(?P<mangled>(?:[1-9]|[NZ][\dA-Z]|S[a-z])[\w$.]+)")


class Classes:
    """A class is known by the address of its type info."""

    def __init__(
        self,
        pointers: Pointers,
        program: Program,
        is_code: Callable[[int], bool],
        used_by_code: set[int],
    ) -> None:
        self._pointers, self._program, self._is_code = pointers, program, is_code
        #: Whatever is pointed to starts there, so it is no part of the vtable before it.
        self._used = used_by_code.union(pointers.values())
        #: As symbols that a demangler takes.
        self._names = dict(self._find_type_infos())
        #: The classes whose vtables list a function.
        self._owners: dict[int | str, set[int]] = defaultdict(set)
        for place, target in pointers.items():
            if isinstance(target, int) and target in self._names and self._starts_vtable(place):
                for method in self._methods(place + WORD):
                    self._owners[method].add(target)

    def class_of(self, function: int) -> str:
        """Name the class that has this method or, of several, their nearest common base."""
        if function not in self._owners:
            return ""
        first, *others = map(self._lineage, self._owners[function])
        shared = sorted(set(first).intersection(*others))
        if not shared:  # The linker folded equal methods of unrelated classes into one.
            return ""
        return self._names[max(shared, key=lambda base: len(self._lineage(base)))]

    def _find_type_infos(self) -> Iterator[tuple[int, str]]:
        for place, target in self._pointers.items():
            if isinstance(target, int) and place - WORD in self._pointers:
                found = CLASS_NAME.fullmatch(self._program.string_at(target) or "")
                if found:
                    yield place - WORD, f"_Z{found['mangled']}"

    def _starts_vtable(self, place: int) -> bool:
        offset_to_top = -self._program.word_at(place - WORD) % (1 << 64)
        return place - WORD not in self._pointers and offset_to_top < MAX_OFFSET_TO_TOP

    def _methods(self, first: int) -> list[int | str]:
        methods: list[int | str] = []
        for place in range(first, first + (MAX_SLOTS + 1) * WORD, WORD):
            target = self._pointers.get(place)
            starts_other_data = place > first and place in self._used
            if target is None or starts_other_data or not self._is_function(target):
                return methods
            methods.append(target)
        return []

    def _is_function(self, target: int | str) -> bool:
        if isinstance(target, int):
            return self._is_code(target)
        return not target.startswith(("_ZTV", "_ZTI"))

    def _lineage(self, type_info: int) -> list[int]:
        """List a class and its bases, as far as they are in this binary."""
        lineage = [type_info]
        for each in lineage:  # which grows meanwhile
            if len(lineage) < MAX_BASES:
                lineage += [base for base in self._bases(each) if base not in lineage]
        return lineage

    def _bases(self, type_info: int) -> list[int]:
        places = [type_info + 2 * WORD]
        if places[0] not in self._pointers:
            count = self._program.word_at(places[0]) >> 32
            places = [type_info + (3 + 2 * n) * WORD for n in range(min(count, MAX_BASES))]
        targets = map(self._pointers.get, places)
        return [base for base in targets if isinstance(base, int) and base in self._names]
