"""What a walk needs to know of each CPU's calling convention."""

from typing import NamedTuple


class Cpu(NamedTuple):
    word: int
    #: Of the stack pointer at a call.
    alignment: int
    pc: str
    sp: str
    #: On 32-bit ARM, that of ARM code. Thumb code uses r7.
    fp: str
    #: Where a call puts its return address. None if it is pushed on the stack.
    lr: str | None
    callee_saved: tuple[str, ...]


CPUS = {
    "arm64": Cpu(8, 16, "pc", "sp", "x29", "lr", tuple(f"x{n}" for n in range(19, 30))),
    "arm": Cpu(4, 4, "pc", "sp", "r11", "lr", tuple(f"r{n}" for n in range(4, 12))),
    "x86_64": Cpu(8, 16, "rip", "rsp", "rbp", None, ("rbx", "rbp", "r12", "r13", "r14", "r15")),
    "x86": Cpu(4, 4, "eip", "esp", "ebp", None, ("ebx", "ebp", "esi", "edi")),
}
