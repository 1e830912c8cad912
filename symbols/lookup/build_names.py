"""The names of builds, and the keys by which crashes look them up."""

import re

from symbols.binaries.contents import Identity
from symbols.binaries.ids import short_id

MAX_NAME_LENGTH = 200
#: libfoo.so.debug, libfoo.so.sym and libfoo.so.dbg from Gradle; libfoo.sym.so from Unity.
DEBUG_SUFFIX = re.compile(r"\.(?:debug|dbg|sym)(?=(?:\.so)?$)")


def lookup_key(module: str | None, build_id: str | None) -> str | None:
    """Return what a frame's build is looked up by: its short id, or else its module's name."""
    if build_id:
        return short_id(build_id)
    name = _plain(module or "").lower()[:MAX_NAME_LENGTH]
    return f"name:{name}" if name else None


def build_name(identity: Identity, file_name: str) -> str:
    return _plain(identity.own_name or file_name) or identity.build_id


def name_keys(identity: Identity, file_name: str) -> set[str]:
    """Return the keys of the names that a report may print for this file."""
    keys = (lookup_key(identity.own_name, None), lookup_key(file_name, None))
    return {key for key in keys if key}


def file_name_of(path: str) -> str:
    return path.rpartition("/")[2][:MAX_NAME_LENGTH]


def _plain(path: str) -> str:
    return DEBUG_SUFFIX.sub("", file_name_of(path))
