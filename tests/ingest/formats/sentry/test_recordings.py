"""What real SDKs sent, from outside the repository."""

import gzip
import json

import pytest

from ingest.crash import Kind
from ingest.grouping import sign
from ingest.resolution import resolve
from ingest.unwinding import unwind
from symbols.lookup.folder_catalog import FolderCatalog
from tests.ingest.formats.samples import only, refusal
from tests.support import needs
from tests.support.sentry_events import enveloped, ndk, tombstone_item


def case(name):
    return needs.corpus(f"../cases/{name}")


@pytest.fixture(scope="module")
def catalog():
    with FolderCatalog([case("sdk/program")]) as catalog:
        yield catalog


@pytest.mark.parametrize(
    "name", ["native-inproc-segv", "native-inproc-abort", "native-inproc-thread"]
)
def test_an_event_has_the_true_offsets(name):
    expected = json.loads(case("sdk/expected.json").read_text())[name]["frames"]

    frames = only(case(f"sdk/{name}/01.body").read_bytes()).frames

    assert [(f.module, hex(f.image_offset)) for f in frames] == [
        (f["module"], f["offset"]) for f in expected
    ]


@pytest.mark.parametrize(
    "files",
    [
        [
            "native-inproc-segv/01.body",
            "native-inproc-thread/01.body",
            "native-native-segv/02.body",
            "native-breakpad-segv/01.body",
            "crashpad-stock-segv/extracted.dmp",
        ],
        [
            "native-inproc-abort/01.body",
            "native-breakpad-abort/01.body",
            "crashpad-stock-abort/extracted.dmp",
        ],
    ],
    ids=["segv", "abort"],
)
def test_every_back_end_gives_a_bug_one_signature(catalog, files):
    keys = set()
    for file in files:
        walked = unwind(only(case(f"sdk/{file}").read_bytes()), catalog).crash
        keys.add(sign(resolve(walked, catalog)).key)

    assert len(keys) == 1


def test_the_crashprobe_events_are_ten_bugs_even_without_symbols():
    files = [file for file in case("public/cocoa/crashprobe").iterdir() if file.stem != "expected"]

    found = [only(file.read_bytes()) for file in files]

    assert {(c.kind, c.os_version, c.device) for c in found} == {(Kind.NATIVE, "10.2", "iPhone9,4")}
    assert len({sign(crash).key for crash in found}) == 10


def test_a_failed_request_is_no_crash():
    assert "handled" in refusal(case("public/cocoa/failed-request-event-ios.json").read_bytes())


def test_a_real_tombstone_is_read_the_same_as_an_attachment():
    data = gzip.decompress(case("public/android/tombstone.pb.gz").read_bytes())

    assert only(enveloped(ndk(), tombstone_item(data))).frames == only(data).frames
