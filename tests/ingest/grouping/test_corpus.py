"""Grouping on real reports. Their same-bug labels are model-labelled."""

import json
from collections import defaultdict

import pytest

from ingest.formats import read
from ingest.grouping import sign, sign_stack
from ingest.grouping.matching import Grouper, outline_of
from ingest.index.similar import is_similar
from tests.ingest.grouping.stacks import likeness
from tests.support import needs

#: The same bug in stacks with different top frames or lengths.
HARD = ("xnnpack-sme2-sigill-on-emulator", "tflite-interpreter-create-memmove")


@pytest.fixture(scope="module")
def cases():
    """Map each case's name to its label and first crash."""
    found = {}
    for expect in sorted(needs.corpus().rglob("*.expect.json")):
        name = expect.name.removesuffix(".expect.json")
        (source,) = set(expect.parent.glob(f"{name}.*")) - {expect}
        if crashes := read(source.read_bytes()).crashes:
            found[name] = json.loads(expect.read_text(encoding="utf-8")).get("group"), crashes[0]
    return found


@pytest.fixture(scope="module")
def labelled_keys(cases):
    return {(group, sign(crash).key) for group, crash in cases.values() if group}


def shared(pairs):
    values = defaultdict(set)
    for name, value in pairs:
        values[name].add(value)
    return {name: found for name, found in values.items() if len(found) > 1}


def test_no_two_bugs_share_a_key(labelled_keys):
    assert not shared((key, group) for group, key in labelled_keys)


def test_every_bug_has_one_key_but_the_one_with_different_top_frames(labelled_keys):
    assert set(shared(labelled_keys)) == {HARD[0]}


@pytest.mark.parametrize("group", HARD)
def test_the_hard_pairs_are_each_others_first_suggestion(cases, group):
    crashes = {name: crash for name, (_, crash) in cases.items()}
    pair = [name for name, (label, _) in cases.items() if label == group]
    for name, partner in (pair, pair[::-1]):
        others = {n: likeness(crashes[name], crashes[n]) for n in crashes if n != name}
        assert max(others, key=lambda other: others[other].score) == partner
        assert is_similar(others[partner])


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("logcat-threadtime-in-issue", "kai_get_sme_vector_length_u8"),
        ("lldb-bt-unnamed-system-frames", "BNNSGraphContextExecute_v2"),
        ("xcode-disassembly-two-functions", "tflite::delegates::CreateNewTensorWithDifferentType"),
    ],
)
def test_titles(cases, name, title):
    assert sign(cases[name][1]).title == title


@pytest.mark.parametrize("step", [1, -1])
def test_joining_gives_each_bug_an_issue_of_its_own_in_either_order(cases, step):
    grouper = Grouper()
    placed = set()
    for group, crash in list(cases.values())[::step]:
        signature = sign(crash)
        issue = grouper.add(signature.key, outline_of(sign_stack(crash))).issue
        if group:
            placed.add((group, issue))

    assert not shared(placed)
    assert not shared((issue, group) for group, issue in placed)
