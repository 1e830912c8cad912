"""One thread's stack and the code that it points into: what every way of unwinding works on."""

from dataclasses import dataclass
from typing import NamedTuple

from symbols.lookup.image import Image
from symbols.lookup.match import Catalog
from symbols.unwind.cpus import CPUS
from symbols.unwind.process import LoadedModule, Process, StoppedThread, Trust

#: After an overflow, the stack pointer may lie this far below the stack.
MAX_OVERFLOW = 1 << 20
#: No process has fewer bits of address. On arm64 the bits above may hold an authentication code.
MIN_ADDRESS_BITS = 36
MAX_BUILDS = 200


class OutOfStepsError(Exception):
    """A walk has done all the work that it may."""


class Site(NamedTuple):
    """A place in a module."""

    module: LoadedModule
    #: None unless the build is stored.
    image: Image | None
    #: The address in the binary.
    virtual: int


@dataclass(slots=True)
class StackFrame:
    #: The running instruction in the top frame, and a return address in all others.
    address: int
    site: Site | None
    trust: Trust
    sp: int
    #: Those that are known, apart from the stack pointer.
    registers: dict[str, int]
    #: The true stack pointer may lie up to this many bytes above `sp`.
    slack: int = 0
    #: A scan has passed over frames, which may have changed the frame pointer.
    has_stale_pointer: bool = False

    @property
    def is_top(self) -> bool:
        return self.trust is Trust.CONTEXT

    @property
    def instruction(self) -> int:
        """Return an address in the binary, within the instruction that the frame is running."""
        assert self.site
        if self.is_top:
            return self.site.virtual
        is_thumb = self.site.image and self.site.image.arch == "arm"
        return (self.site.virtual & ~1 if is_thumb else self.site.virtual) - 1

    @property
    def module(self) -> LoadedModule | None:
        return self.site.module if self.site else None

    @property
    def image(self) -> Image | None:
        return self.site.image if self.site else None

    def rules(self) -> dict[str, str] | None:
        return self.image.unwind_rules(self.instruction) if self.image else None


class Code:
    """The modules of a process, with their builds. It counts the steps of the walks that use it."""

    def __init__(self, process: Process, catalog: Catalog, steps: int) -> None:
        self.process, self._catalog, self._steps_left = process, catalog, steps
        #: Each module that a walk has looked at.
        self.images: dict[LoadedModule, Image | None] = {}
        highest = max((module.address + module.size for module in process.modules), default=0)
        bits = max(highest.bit_length(), MIN_ADDRESS_BITS) if process.arch == "arm64" else 64
        self._address_mask = (1 << bits) - 1

    def spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise OutOfStepsError

    def without_signature(self, return_address: int) -> int:
        return return_address & self._address_mask

    def site(self, address: int) -> Site | None:
        module = self.process.module_at(address)
        if module is None:
            return None
        if module not in self.images:
            self.images[module] = self._open(module)
        image = self.images[module]
        return Site(module, image, address - module.address + (image.base if image else 0))

    def _open(self, module: LoadedModule) -> Image | None:
        if not module.build_id or len(self.images) >= MAX_BUILDS:
            return None
        image = self._catalog.image(module.build_id)
        return image if image and image.arch == self.process.arch else None


class Stack:
    def __init__(self, code: Code, thread: StoppedThread) -> None:
        self.code, self.process = code, code.process
        self.cpu = CPUS[self.process.arch]
        registers = dict(thread.registers)
        pc, sp = registers.pop(self.cpu.pc), registers.pop(self.cpu.sp)
        self.top = StackFrame(pc, code.site(pc), Trust.CONTEXT, sp, registers)
        memory = self.process.memory.range_from(sp)
        #: What the dump holds of the stack.
        self.addresses = range(0)
        if memory and memory.address - sp <= MAX_OVERFLOW:
            self.addresses = range(memory.address, memory.end)

    def word(self, address: int) -> int | None:
        self.code.spend(1)
        return self.process.memory.number(address, self.cpu.word)

    def caller(
        self, return_address: int, trust: Trust, sp: int, registers: dict[str, int], slack: int = 0
    ) -> StackFrame | None:
        """Return None for an address that cannot be in a module's code."""
        address = self.code.without_signature(return_address)
        if self.process.arch == "arm64" and address % 4:
            return None
        if not self.process.may_be_executable(address - 1):
            return None
        site = self.code.site(address)
        if site is None:
            return None
        frame = StackFrame(address, site, trust, sp, registers, slack)
        return None if site.image and not site.image.is_code(frame.instruction) else frame

    def callee_saved(self, frame: StackFrame) -> dict[str, int]:
        known = frame.registers
        return {name: known[name] for name in self.cpu.callee_saved if name in known}
