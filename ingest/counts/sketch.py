"""Counting distinct keys in bounded space: a theta sketch that keeps a count for each key.

Keys are hashes, so those below a threshold are a uniform sample of all of them. A sketch keeps
every key below its threshold, and lowers the threshold to stay within `SIZE`. Since each kept count
is complete, sketches can be subtracted as well as added.
"""

import struct
import sys
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field

SIZE = 1024
#: Above every key. A sketch with this threshold has left nothing out.
NO_THRESHOLD = 2**64 - 1
_HEADER = struct.Struct("<QQ")
_LOW_HALF = 2**32 - 1


@dataclass(slots=True)
class Sketch:
    #: The sum of all counts, also of the keys that were left out.
    total: int = 0
    threshold: int = NO_THRESHOLD
    #: In ascending order. Arrays are stored as they are, so loading a sketch parses nothing.
    keys: "array[int]" = field(default_factory=lambda: array("Q"))
    counts: "array[int]" = field(default_factory=lambda: array("I"))

    @property
    def is_exact(self) -> bool:
        return self.threshold == NO_THRESHOLD

    @property
    def is_thin(self) -> bool:
        """Subtraction cannot raise the threshold, so it may leave too small a sample."""
        return not self.is_exact and len(self.keys) < SIZE * 3 // 4

    @property
    def distinct(self) -> int:
        """How many keys there are: estimated, unless the sketch is exact."""
        estimate = round(len(self.keys) * NO_THRESHOLD / max(self.threshold, 1))
        return min(max(estimate, 1), self.total)

    def items(self) -> Iterator[tuple[int, int]]:
        return zip(self.keys, self.counts, strict=True)

    def add(self, key: int, count: int = 1) -> None:
        self.total += count
        self._change(key, count)

    def merge(self, other: "Sketch", sign: int = 1) -> None:
        self.total = max(self.total + sign * other.total, 0)
        self._lower_threshold(other.threshold)
        for key, count in other.items():
            self._change(key, sign * count)

    def subtract(self, other: "Sketch") -> None:
        self.merge(other, sign=-1)

    def agrees_with(self, other: "Sketch") -> bool:
        """Tell whether both may stand for the same counts, whatever their thresholds."""
        threshold = min(self.threshold, other.threshold)
        return self.total == other.total and self._below(threshold) == other._below(threshold)

    def paired_with(self, number: int) -> "Sketch":
        """Return the sketch of (key, number) for each key: see `pair`."""
        threshold = self.threshold if self.is_exact else pair(self.threshold, 0)
        paired = Sketch(self.total, threshold)
        for key, count in self.items():
            paired._change(pair(key, number), count)
        return paired

    def pack(self) -> bytes:
        header = _HEADER.pack(self.total, self.threshold)
        return header + _little_endian(self.keys).tobytes() + _little_endian(self.counts).tobytes()

    @classmethod
    def unpack(cls, packed: bytes | memoryview | None) -> "Sketch":
        if not packed:
            return cls()
        total, threshold = _HEADER.unpack_from(packed)
        body = bytes(packed[_HEADER.size :])
        # A key takes eight bytes, and a count four.
        end_of_keys = len(body) // 12 * 8
        keys, counts = array("Q", body[:end_of_keys]), array("I", body[end_of_keys:])
        return cls(total, threshold, _little_endian(keys), _little_endian(counts))

    def _change(self, key: int, count: int) -> None:
        if key >= self.threshold:
            return
        index = bisect_left(self.keys, key)
        if index < len(self.keys) and self.keys[index] == key:
            if self.counts[index] + count > 0:
                self.counts[index] += count
            else:
                del self.keys[index], self.counts[index]
        elif count > 0:
            self.keys.insert(index, key)
            self.counts.insert(index, count)
            if len(self.keys) > SIZE:
                self._lower_threshold(self.keys[SIZE])

    def _lower_threshold(self, threshold: int) -> None:
        if threshold < self.threshold:
            self.threshold = threshold
            end = bisect_left(self.keys, threshold)
            del self.keys[end:], self.counts[end:]

    def _below(self, threshold: int) -> tuple["array[int]", "array[int]"]:
        end = bisect_left(self.keys, threshold)
        return self.keys[:end], self.counts[:end]


def key_of(signed_hash: int) -> int:
    return signed_hash % NO_THRESHOLD


def pair(key: int, number: int) -> int:
    """Put a number in a key's low half. The high half still decides which pairs are sampled."""
    return key & ~_LOW_HALF | number & _LOW_HALF


def unpair(paired: int) -> tuple[int, int]:
    return paired & ~_LOW_HALF, paired & _LOW_HALF


def _little_endian(numbers: "array[int]") -> "array[int]":
    """Swap between this machine's byte order and the stored one."""
    if sys.byteorder == "big":
        numbers = numbers[:]
        numbers.byteswap()
    return numbers
