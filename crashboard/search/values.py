"""How a value in a search matches a column, whose name is a function's first argument."""

import json
import re

from django.db.models import Q


def like(field: str, value: str) -> Q:
    """Match in any case, and by its start if the value ends in a star."""
    if value.endswith("*"):
        return Q((f"{field}__istartswith", value[:-1]))
    return Q((f"{field}__iexact", value))


def library(field: str, value: str) -> Q:
    """Also match a file without its extension: "libc" is libc.so, but not libc++.so."""
    if value.lower().endswith(("*", ".so", ".dylib")):
        return like(field, value)
    # The first test alone turns most rows away.
    return like(field, f"{value}*") & (like(field, value) | like(field, f"{value}.*"))


def signal(field: str, value: str) -> Q:
    return like(field, value) | like(field, f"SIG{value}")


def device(field: str, value: str) -> Q:
    """Take one word for a part of the name, and more for all of it: "Pixel 9" is no Pixel 9 Pro."""
    if value.endswith("*") or " " in value:
        return like(field, value)
    return device_words(field, value)


def device_words(field: str, value: str) -> Q:
    """Match whole words. In "iPhone10,2", "iPhone" and "iPhone10" count as words too."""
    end = "[^a-z]" if value.isalpha() else "[^a-z0-9]"
    pattern = f"(^| ){re.escape(value)}({end}|$)"
    return Q((f"{field}__icontains", value), (f"{field}__iregex", pattern))


def in_json(text: str) -> set[str]:
    """SQLite cannot look into a JSON list, and the databases escape its text differently."""
    return {json.dumps(text, ensure_ascii=flag) for flag in (True, False)}
