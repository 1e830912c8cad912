"""The manual's links, settings, commands and routes, compared with the code."""

import re
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class

from crashboard.config import limits

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
CONFIGURATION = (ROOT / "docs/configuration.md").read_text()
UNITS = {"": 1, "MiB": 1024**2, "GiB": 1024**3}

# [the limits](configuration.md#limits)
LINK = re.compile(r"\]\((?!https?:)(?P<file>[^)#]*)#?(?P<anchor>[^)]*)\)")
# | `CRASHBOARD_MAX_BUILD_BYTES` | 2 GiB in one upload | 413 |
LIMIT = re.compile(r"\| `(?P<name>CRASHBOARD_MAX_\w+)` \| (?P<number>[\d,]+) ?(?P<unit>[MG]iB)?")
# `crashboard reprocess --dry-run`, or the same on a line of a script
COMMAND = re.compile(r"(?:^|`|\| |bin/)crashboard (?P<name>[a-z]+)(?P<arguments>[^`#|\n]*)", re.M)


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def options_of(command):
    parser = load_command_class(get_commands()[command], command).create_parser("", command)
    return set(re.findall(r"--[a-z-]+", parser.format_help()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link in LINK.finditer(page.read_text()):
        target = page.parent / (link["file"] or page.name)
        assert target.exists(), link[0]
        if link["anchor"]:
            assert link["anchor"] in anchors(target), link[0]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name}) |" not in readme] == []


def test_each_limit_has_its_default_in_one_place():
    stated = []
    for page in PAGES:
        for row in LIMIT.finditer(page.read_text()):
            default = int(row["number"].replace(",", "")) * UNITS[row["unit"] or ""]
            stated.append((row["name"], default))

    defaults = [item for item in vars(limits).items() if item[0].startswith("CRASHBOARD_MAX_")]
    assert sorted(stated) == sorted(defaults)


def test_every_command_is_listed():
    own = [name for name, app in get_commands().items() if app.startswith("crashboard")]
    assert [name for name in own if not re.search(rf"`{name}[ `]", CONFIGURATION)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_use_commands_and_options_that_exist(page):
    for example in COMMAND.finditer(page.read_text()):
        if example["name"] != "help":
            used = set(re.findall(r"--[a-z-]+", example["arguments"]))
            assert used <= options_of(example["name"]), example[0]
