"""The heading under which another thread's stack is shown."""


def thread_title(number: int | str | None, name: str | None) -> str:
    numbered = None if number is None else f"Thread {number}"
    return ": ".join(filter(None, (numbered, name))) or "Thread"
