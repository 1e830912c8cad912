"""The usual names of CPU architectures, from what a report prints."""

#: Each spelling is in lower case, with no dashes or underscores, and the longest come first.
ARCHITECTURES = {
    "arm64": "arm64",
    "aarch64": "arm64",
    "x8664": "x86_64",
    "amd64": "x86_64",
    "riscv64": "riscv64",
    "arm": "arm",
    "thumb": "arm",
    "x86": "x86",
    "i386": "x86",
    "i686": "x86",
}
#: A register that only one architecture has.
DISTINCTIVE_REGISTERS = {
    "rip": "x86_64",
    "rax": "x86_64",
    "eip": "x86",
    "eax": "x86",
    "x0": "arm64",
    "x29": "arm64",
    "r0": "arm",
}
#: The tag that has the device's architecture, where a crash's own is that of translated code.
HOST_TAG = "host_arch"


def architecture(text: str | None) -> str | None:
    """Return the usual name of an ABI or CPU type, such as "arm64" for "ARM-64 (Native)"."""
    spelling = (text or "").lower().replace("-", "").replace("_", "")
    return next((name for start, name in ARCHITECTURES.items() if spelling.startswith(start)), None)


def architecture_of_registers(registers: dict[str, int]) -> str | None:
    return next((arch for name, arch in DISTINCTIVE_REGISTERS.items() if name in registers), None)
