"""The message that a runtime prints to the console before it aborts."""

import re

# *** Terminating app due to uncaught exception 'NSRangeException', reason: '...'
# libc++abi: terminating due to uncaught exception of type std::out_of_range: vector
# App/Model.swift:12: Fatal error: Index out of range
# Assertion failed: (size > 0), function run, file graph.c, line 7.
# graph.c:7: run: Assertion `size > 0' failed.
# free(): invalid pointer     double free or corruption (out)       from glibc
# dyld[812]: Library not loaded: @rpath/Ink.framework/Ink
# Objective-C exception thrown.  Name: NSRangeException Reason: index 3       from .NET
FATAL_MESSAGE = re.compile(
    r"Terminating app due to uncaught.*|terminating (?:with|due to) uncaught .*"
    r"|terminate called after throwing .*|[Ff]atal error: .*|Could not cast value of type .*"
    r"|(?:Precondition|Assertion|Check) failed: .*|(?:failed assertion|Assertion) [`'].*"
    r"|GGML_ASSERT[(:].*|malloc: (?:\*\*\* error|Heap corruption|Incorrect checksum) .*"
    r"|^(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): [a-z].*"
    r"|^(?:double free or corruption|corrupted (?:size vs|double-linked)).*"
    r"|(?:Library not loaded|Symbol not found): [^|\n]*[^|\s]"
    r"|^reason: '.*|(?<=Exception Reason: ).+|(?<=Uncaught Kotlin exception: ).+"
)
#: A fatal message with no colon has one of these. Looking for them first is far quicker.
TELLING_WORDS = re.compile(r"uncaught|throwing|cast value|ssertion |_ASSERT|corrupt")
UNCAUGHT = "Terminating app due to uncaught"
#: This follows an Objective-C exception's own message, and adds nothing to it.
VAGUE_ENDING = "of type NSException"
# *** First throw call stack:     libc++abi: terminating     (lldb)
AFTER_REASON = ("***", "First throw", "libc++abi", "terminating", "(lldb)")
MAX_MESSAGE_LINES = 8


def fatal_message(text: str, known: str | None = None) -> str | None:
    """Return the fatal message on a line, or else the one that is already `known`."""
    if known and (longer := continued(known, text)):
        return longer
    if ":" not in text and not TELLING_WORDS.search(text):
        return known
    match = FATAL_MESSAGE.search(text)
    return known if not match or (known and text.endswith(VAGUE_ENDING)) else match[0]


def continued(message: str, text: str) -> str | None:
    """Return an exception's message with its next line, if that is what `text` is."""
    if text.startswith("what():") and "\n" not in message and "what():" not in message:
        return f"{message} {text}"
    if not message.startswith(UNCAUGHT) or message.count("\n") >= MAX_MESSAGE_LINES:
        return None
    _, introduced, reason = message.partition("reason:")
    if not reason and "'" in text and (introduced or "reason:" in text):
        return f"{message} {text}"
    is_open = reason and not reason.endswith("'")
    return f"{message}\n{text}" if is_open and not text.startswith(AFTER_REASON) else None
