"""Choosing an Android device's name among the rows of Google Play's list.

A stored device is a model from an SDK ("SM-S918B"), a fingerprint's brand and codename
("samsung dm3q"), or a maker and a model from Unity ("samsung SM-S918B").
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

#: As in "Cherry Mobile Flare S8".
MAX_BRAND_WORDS = 3
#: Some products have these as their codename or model, but alone they mean none of them.
VAGUE = {"android", "emulator", "generic", "phone", "tablet", "unknown"}
#: A brand as devices state it, and the others that the list may have them under.
LISTED_AS = {
    "google": {"nexus"},
    "honor": {"huawei"},
    "lg": {"lge"},
    "lge": {"lg"},
    "nubia": {"zte"},
    "oculus": {"facebook", "meta"},
    "tcl": {"tct"},
    "xiaomi": {"poco", "redmi"},
}
#: These put their own brand into the fingerprint of any maker's device.
CARRIERS = {"att", "docomo", "kddi", "metropcs", "rakuten", "sbm", "sg", "softbank", "verizon"}

# The end of "Galaxy A53 5G UW"
NETWORK = re.compile(r"(?: (?:[345]G|LTE|UW))+$", re.IGNORECASE)


class Product(NamedTuple):
    """A row of the list. Its codename and model are in lower case."""

    brand: str
    name: str
    codename: str
    model: str


def keys_of(identifier: str) -> set[str]:
    """Return the codenames and models whose products `listed_name` needs."""
    whole = identifier.lower()
    return {whole, *(rest for _, rest in _brand_splits(whole))}


def listed_name(identifier: str, maker: str, products: list[Product]) -> str | None:
    """Return the name that the products which fit best agree on."""
    for fitting in _best_first(identifier.lower(), maker, products):
        if fitting:
            return _common_name({with_brand(each.brand, each.name) for each in fitting})
    return None


def with_brand(brand: str, name: str) -> str:
    """Put the brand first, unless the name begins with it, as "LG G8" does with LGE."""
    first_word = _letters(name.partition(" ")[0])
    is_short_for_brand = len(first_word) > 1 and _letters(brand).startswith(first_word)
    if is_short_for_brand or _letters(name).startswith(_letters(brand)):
        return name
    return f"{brand} {name}"


def _common_name(names: set[str]) -> str | None:
    """Return one name for several that differ only in their spelling or their network."""
    if len(set(map(_spelling, names))) > 1:
        names = {NETWORK.sub("", name) for name in names}
    return min(names) if len(set(map(_spelling, names))) == 1 else None


def _spelling(name: str) -> str:
    return name.lower().replace(" ", "").replace("_", "")


def _best_first(identifier: str, maker: str, products: list[Product]) -> Iterator[list[Product]]:
    if identifier in VAGUE:
        return
    by_model = [each for each in products if each.model == identifier]
    if maker:
        yield _of_brand(maker, by_model)
    yield by_model
    for brand, rest in _brand_splits(identifier):
        yield _of_brand(brand, [each for each in products if each.codename == rest])
        yield _of_brand(brand, [each for each in products if each.model == rest])
    # An SDK that states a maker has sent a model, which is not another product's codename.
    if not maker:
        yield [each for each in products if each.codename == identifier]


def _brand_splits(identifier: str) -> Iterator[tuple[str, str]]:
    words = identifier.split(" ", MAX_BRAND_WORDS)
    for position in range(1, len(words)):
        yield " ".join(words[:position]), " ".join(words[position:])


def _of_brand(stated: str, products: list[Product]) -> list[Product]:
    """Return the brand's own products or, if it has none, those that it may sell."""
    brand = _letters(stated)
    own = [each for each in products if brand in _brands_of(each)]
    if own:
        return own
    if brand in CARRIERS:
        return products
    others = LISTED_AS.get(brand, set())
    return [each for each in products if others & _brands_of(each)]


def _brands_of(product: Product) -> set[str]:
    """The list has "TCT (Alcatel)" for a device that says "Alcatel", and Xiaomi's "POCO F3"."""
    words = [product.brand, *product.brand.split(), product.name.partition(" ")[0]]
    return {_letters(word) for word in words} - {""}


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
