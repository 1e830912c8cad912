"""A frame's address as a report gives it, and how to translate it to an address in a build."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from symbols.lookup.image import Image

#: On Apple's arm64 the bits above these may hold a pointer-authentication code.
APPLE_ADDRESS_MASK = (1 << 36) - 1


class Role(Enum):
    """Where an address points."""

    #: At the instruction that was running.
    CURRENT = auto()
    #: Just past a call, and so perhaps at the next line or the next function.
    RETURN = auto()
    #: Into a call: a tombstone has moved its return addresses back already.
    CALL = auto()


class Address(NamedTuple):
    """A report gives one or more of `virtual`, `offset` and `runtime`."""

    role: Role
    #: A virtual address, as in the binary's own headers.
    virtual: int | None = None
    #: From the image's load address.
    offset: int | None = None
    #: In the process that crashed.
    runtime: int | None = None
    #: The function that the report is sure of, and the address's distance from its start.
    name: str | None = None
    function_offset: int | None = None

    @property
    def is_anchored(self) -> bool:
        """Whether it can be found in a build without knowing where that was loaded."""
        return self.virtual is not None or self.offset is not None


@dataclass(frozen=True, slots=True)
class Placement:
    """A build in a process. The slide is a run-time address less its virtual address."""

    image: Image
    slide: int | None = None

    def virtual(self, address: Address) -> int | None:
        """Return the virtual address that the report's own number stands for."""
        if address.virtual is not None:
            return address.virtual
        if address.offset is not None:
            return self.image.base + without_pac(address.offset, self.image)
        if address.runtime is not None and self.slide is not None:
            return without_pac(address.runtime, self.image) - self.slide
        return None

    def instruction(self, virtual: int, role: Role) -> int:
        """Return an address within the instruction that a frame was running."""
        address = without_thumb_bit(virtual, self.image)
        return address - 1 if role is Role.RETURN else address


def without_pac(pointer: int, image: Image) -> int:
    """Strip the pointer-authentication code."""
    is_apple_arm64 = image.format == "macho" and image.arch == "arm64"
    return pointer & APPLE_ADDRESS_MASK if is_apple_arm64 else pointer


def without_thumb_bit(address: int, image: Image) -> int:
    return address & ~1 if image.arch == "arm" else address
