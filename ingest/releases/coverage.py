"""Which sessions a crash counts against, since sessions may name their OS less exactly."""

from collections.abc import Container

#: An OS's name and version. What is unknown is "".
Os = tuple[str, str]


def covering_os(crash_os: Os, with_sessions: Container[Os]) -> Os | None:
    """Return the narrowest that covers it. For iOS 26.4: that, iOS 26, iOS, or any OS."""
    name, version = crash_os
    major = version.partition(".")[0]
    for os in ((name, version), (name, major), (name, ""), ("", "")):
        if os in with_sessions:
            return os
    return None
