"""The names of signals and Mach exceptions that a report gives by number."""

LINUX_SIGNALS = {
    1: "SIGHUP",
    2: "SIGINT",
    3: "SIGQUIT",
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    9: "SIGKILL",
    11: "SIGSEGV",
    13: "SIGPIPE",
    15: "SIGTERM",
    16: "SIGSTKFLT",
    24: "SIGXCPU",
    25: "SIGXFSZ",
    31: "SIGSYS",
}
DARWIN_SIGNALS = {
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGEMT",
    8: "SIGFPE",
    9: "SIGKILL",
    10: "SIGBUS",
    11: "SIGSEGV",
    12: "SIGSYS",
    13: "SIGPIPE",
    15: "SIGTERM",
}
MACH_EXCEPTIONS = {
    1: "EXC_BAD_ACCESS",
    2: "EXC_BAD_INSTRUCTION",
    3: "EXC_ARITHMETIC",
    5: "EXC_SOFTWARE",
    6: "EXC_BREAKPOINT",
    10: "EXC_CRASH",
    11: "EXC_RESOURCE",
    12: "EXC_GUARD",
}
#: The codes of EXC_BAD_ACCESS.
ACCESS_CODES = {"1": "KERN_INVALID_ADDRESS", "2": "KERN_PROTECTION_FAILURE"}
#: For a report that names no OS. Linux and Darwin number SIGBUS differently, but neither has a
#: fatal signal at the other's number.
SIGNALS_OF_EITHER = {n: LINUX_SIGNALS[n] for n in (4, 5, 6, 7, 8, 11)} | {10: "SIGBUS"}


def signal_name(number: int) -> str | None:
    return SIGNALS_OF_EITHER.get(number)
