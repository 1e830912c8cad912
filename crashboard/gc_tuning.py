"""Tuning the garbage collector of long-running processes."""

import gc


def reduce_collections() -> None:
    """Call this once a process has started: what it has loaded by then is never freed.

    Reading crashes and migrating make many short-lived objects, each few hundred of which would
    start a collection, and some of those would walk all of Django. It collects nothing first,
    because a forked process would copy more pages by that than it frees.
    """
    gc.freeze()
    gc.set_threshold(10_000)
