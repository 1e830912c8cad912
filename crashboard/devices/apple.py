"""The names of Apple's devices, from `apple.toml`."""

import tomllib
from functools import cache
from importlib.resources import files


def apple_name(identifier: str) -> str | None:
    return _names().get(identifier.lower())


@cache
def _names() -> dict[str, str]:
    families = tomllib.loads(files(__package__).joinpath("apple.toml").read_text("utf-8"))
    names = {}
    for products in families.values():
        for name, identifiers in products.items():
            for identifier in identifiers:
                names[identifier.lower()] = name
    return names
