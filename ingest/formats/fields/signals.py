"""The names of signals that a report gives by number."""

#: The fatal ones on Linux and on Apple's systems. They number SIGBUS differently, and each has no
#: fatal signal at the other's number.
SIGNAL_NAMES = {
    4: "SIGILL",
    5: "SIGTRAP",
    6: "SIGABRT",
    7: "SIGBUS",
    8: "SIGFPE",
    10: "SIGBUS",
    11: "SIGSEGV",
}


def signal_name(number: int) -> str | None:
    return SIGNAL_NAMES.get(number)
