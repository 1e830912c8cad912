"""The paths of source files, as compilers on any system write them."""

from functools import lru_cache
from pathlib import PureWindowsPath


@lru_cache(maxsize=2_048)
def file_name(path: str) -> str:
    """Return the name without its folder. Either kind of slash may be in the path."""
    return PureWindowsPath(path).name
