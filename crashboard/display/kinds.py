"""What pages, mail and the terminal call each kind of crash."""

from ingest.crash import Crash, Kind
from ingest.grouping.memory import megabytes

LABELS: dict[str, str] = {
    Kind.NATIVE: "Native",
    Kind.EXCEPTION: "Exception",
    Kind.HANG: "Hang",
    Kind.MEMORY: "Memory kill",
}
DESCRIPTIONS: dict[str, str] = {
    Kind.NATIVE: "A fault or an abort in machine code",
    Kind.EXCEPTION: "An uncaught Java, Kotlin, JavaScript or Dart error",
    Kind.HANG: "The app stopped responding",
    Kind.MEMORY: "The system ended the app, most likely for the memory that it used",
}
#: The heading of the stack that a crash is known by.
THREADS: dict[str, str] = {
    Kind.NATIVE: "Crashed thread",
    Kind.EXCEPTION: "Throwing thread",
    Kind.HANG: "Blocked thread",
    Kind.MEMORY: "Thread",
}


def mark(kind: str) -> str:
    """Name a kind, unless it is the usual one."""
    return "" if kind == Kind.NATIVE else LABELS[kind]


def heap_heading(crash: Crash) -> str:
    """Name its `heap_stacks`."""
    return "Other access and allocation stacks" if crash.racing_frames else "Allocation stacks"


def termination_facts(crash: Crash) -> list[tuple[str, str]]:
    """Return a label and a value for each thing that the system said when it ended the app."""
    termination = crash.termination
    if not termination:
        return []
    facts = []
    if crash.kind is not Kind.MEMORY:
        facts.append(("Termination", termination.label))
    if termination.footprint:
        facts.append(("Footprint", megabytes(termination.footprint)))
    if termination.limit:
        facts.append(("Limit", f"{megabytes(termination.limit)} at most"))
    return facts


def why_no_stack(crash: Crash) -> str:
    """Explain a crash whose kind leaves no stack; "" for any other."""
    if crash.kind is Kind.MEMORY and not crash.frames:
        return "The system ends the app without warning, so there is no stack."
    return ""
