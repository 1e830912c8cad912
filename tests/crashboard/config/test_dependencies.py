"""The extras and their pins, against what the installed libraries say that they need."""

import re
import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.needs import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def needed_by(lines, extras=()):
    """Yield these requirements, and all that they need in turn."""
    for requirement in map(Requirement, lines):
        marker = requirement.marker
        if not marker or any(marker.evaluate({"extra": extra}) for extra in ("", *extras)):
            yield requirement
            yield from needed_by(metadata.requires(requirement.name) or [], requirement.extras)


def test_the_redis_extra_brings_what_kombu_asks_for():
    brought = set(needed_by(PROJECT["optional-dependencies"]["redis"]))
    assert set(needed_by(metadata.requires("kombu"), ["redis"])) <= brought


def test_every_package_of_the_image_is_pinned():
    command = r'pip install .* -c /src/(?P<pins>\S+) "/src\[(?P<extras>.+)\]"'
    match = re.search(command, (ROOT / "Dockerfile").read_text())
    assert f"!{match['pins']}" in (ROOT / ".dockerignore").read_text().splitlines()
    pinned = set(re.findall(r"^(\S+)==", (ROOT / match["pins"]).read_text(), re.MULTILINE))

    wanted = list(PROJECT["dependencies"])
    for extra in match["extras"].split(","):
        wanted += PROJECT["optional-dependencies"][extra]
    assert {canonicalize_name(each.name) for each in needed_by(wanted)} - pinned == set()
