"""A crash's other threads, a page at a time."""

from dataclasses import dataclass

from ingest.crash import Thread

#: A thread's heading and each of its frames is a row, of about a kilobyte of HTML.
ROWS = 1_000


@dataclass(frozen=True)
class ThreadPage:
    threads: list[Thread]
    start: int
    #: Where the next page starts.
    end: int
    remaining: int


def thread_page(threads: list[Thread], start: int) -> ThreadPage:
    """Take whole threads from `start` on, until the page is full."""
    shown = []
    rows = 0
    for thread in threads[start:]:
        if rows >= ROWS:
            break
        shown.append(thread)
        rows += 1 + len(thread.frames)
    end = start + len(shown)
    return ThreadPage(shown, start, end, remaining=len(threads[end:]))
