"""How a value in a search matches a column, whose name is a function's first argument."""

import json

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


def in_json(text: str) -> set[str]:
    """SQLite cannot look into a JSON list, and the databases escape its text differently."""
    return {json.dumps(text, ensure_ascii=flag) for flag in (True, False)}
