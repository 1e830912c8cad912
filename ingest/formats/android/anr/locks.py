"""Following the lock that the main thread waits for, to the thread that holds it and onward."""

from dataclasses import dataclass, field

from ingest.crash import Crash, Thread
from ingest.formats.android.anr.threads import DumpedThread

#: Findings look for these among a hang's causes.
MAIN_WAITS = "The main thread waits for a lock"
DEADLOCK = "This is a deadlock: none of these threads can go on."
MAX_CAUSES = 10


@dataclass(slots=True)
class LockChain:
    #: Each holds the lock that the one before it waits for, the first that of the main thread.
    holders: list[DumpedThread] = field(default_factory=list)
    #: A sentence for each wait.
    causes: list[str] = field(default_factory=list)


def lock_chain(main: DumpedThread, threads: list[DumpedThread]) -> LockChain:
    by_tid = {thread.tid: thread for thread in threads}
    chain = LockChain()
    waiter, seen = main, {main.tid}
    while lock := waiter.awaited:
        holder = by_tid.get(lock.holder)
        which = f"a lock ({lock.type})" if lock.type else "a lock"
        who = _name(holder, main) if holder else f"thread {lock.holder}, which is not listed"
        if len(chain.causes) < MAX_CAUSES:
            sentence = f"{_name(waiter, main)} waits for {which} held by {who}."
            chain.causes.append(sentence[0].upper() + sentence[1:])
        if holder is None:
            break
        if holder.tid in seen:
            chain.causes.append(DEADLOCK)
            break
        seen.add(holder.tid)
        chain.holders.append(holder)
        waiter = holder
    return chain


def lock_holders(crash: Crash) -> list[Thread]:
    """Return the threads that a hang's causes name as holding a lock."""
    causes = " ".join(crash.causes)
    holders = []
    for thread in crash.threads:
        name = thread.name.rpartition(" (")[0] or thread.name  # See `DumpedThread.title`.
        if f"held by thread “{name}”" in causes:
            holders.append(thread)
    return holders


def _name(thread: DumpedThread, main: DumpedThread) -> str:
    return "the main thread" if thread is main else f"thread “{thread.name}”"
