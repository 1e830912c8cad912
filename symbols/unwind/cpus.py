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
    #: How many bytes a function may keep above its saved return address.
    slack: int
    #: Other names that unwind rules use for registers.
    aliases: dict[str, str]


CPUS = {
    "arm64": Cpu(
        word=8,
        alignment=16,
        pc="pc",
        sp="sp",
        fp="x29",
        lr="lr",
        callee_saved=tuple(f"x{number}" for number in range(19, 30)),
        slack=2048,
        aliases={"fp": "x29", "x30": "lr", "x31": "sp"},
    ),
    "arm": Cpu(
        word=4,
        alignment=4,
        pc="pc",
        sp="sp",
        fp="r11",
        lr="lr",
        callee_saved=tuple(f"r{number}" for number in range(4, 12)),
        slack=16,
        aliases={"fp": "r11", "r12": "ip", "r13": "sp", "r14": "lr"},
    ),
    "x86_64": Cpu(
        word=8,
        alignment=16,
        pc="rip",
        sp="rsp",
        fp="rbp",
        lr=None,
        callee_saved=("rbx", "rbp", "r12", "r13", "r14", "r15"),
        slack=0,
        aliases={},
    ),
    "x86": Cpu(
        word=4,
        alignment=16,
        pc="eip",
        sp="esp",
        fp="ebp",
        lr=None,
        callee_saved=("ebx", "ebp", "esi", "edi"),
        slack=0,
        aliases={},
    ),
}
