"""The paths by which debug information names source files."""

import posixpath
import re

# /src/main.cpp, C:/src/main.cpp
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?[/\\]")


def normalise(path: str) -> str:
    """Spell a path with forward slashes, and with `.` and `..` worked out as far as they can be."""
    return posixpath.normpath(path.replace("\\", "/"))


def is_absolute(path: str) -> bool:
    """Tell whether a path starts at a root, on whichever system the build was made."""
    return bool(_ABSOLUTE.match(path))


def join(*parts: str) -> str:
    """Join a compilation directory, a folder and a name. An absolute part drops those before it."""
    path = ""
    for part in filter(None, parts):
        path = part if is_absolute(part) or not path else f"{path.rstrip('/')}/{part}"
    return normalise(path)
