import re
import tomllib
from importlib.resources import files

import pytest

from crashboard.devices.apple import apple_name


@pytest.mark.parametrize(
    ("identifier", "name"),
    [
        ("iPhone18,1", "iPhone 17 Pro"),
        ("iphone17,3", "iPhone 16"),
        ("iPad16,6", "iPad Pro 13-inch (M4)"),
        ("Watch7,5", "Apple Watch Ultra 2"),
        ("AppleTV14,1", "Apple TV 4K (3rd generation)"),
        ("RealityDevice14,1", "Apple Vision Pro"),
        ("Mac16,10", "Mac mini (2024)"),
    ],
)
def test_an_identifier_has_its_products_name(identifier, name):
    assert apple_name(identifier) == name


@pytest.mark.parametrize("identifier", ["iPhone99,1", "iPhone18,10", "iPhone18", "arm64", ""])
def test_nothing_is_guessed(identifier):
    assert apple_name(identifier) is None


def test_the_table_lists_each_identifier_once_and_well_formed():
    families = tomllib.loads(files("crashboard.devices").joinpath("apple.toml").read_text())
    listed = [each for family in families.values() for ids in family.values() for each in ids]

    assert len(listed) == len(set(listed))
    assert [each for each in listed if not re.fullmatch(r"[A-Za-z]+\d+,\d+", each)] == []
