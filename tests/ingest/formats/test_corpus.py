"""Real reports, against the expectations that are kept with them."""

import json

from ingest.formats import read
from tests.support import needs

FACTS = ("os_name", "os_version", "arch", "signal", "exception", "process")


def frame_faults(expected, frame):
    found = {
        "module": frame.module,
        "function": frame.function,
        "build_id": frame.build_id,
        "file": frame.file and frame.file.rpartition("/")[2],
        "line": frame.line,
    }
    yield from (
        f"{key} is {found[key]!r}" for key in found if expected.get(key, found[key]) != found[key]
    )
    if expected.get("function_contains", "") not in f"{frame.function} {frame.raw_function}":
        yield f"function is {frame.function!r}"


def crash_faults(expected, crash):
    found = {fact: getattr(crash, fact) for fact in FACTS}
    found["fault_address"] = None if crash.fault_address is None else hex(crash.fault_address)
    found["frame_count"] = len(crash.frames)
    yield from (
        f"{key} is {found[key]!r}" for key in found if expected.get(key, found[key]) != found[key]
    )
    if expected.get("abort_message_contains", "") not in (crash.message or ""):
        yield f"message is {crash.message!r}"
    if len(crash.frames) == expected["frame_count"]:
        for position, frame in expected.get("frames", {}).items():
            yield from frame_faults(frame, crash.frames[int(position)])


def faults(expectation):
    stem = expectation.name.removesuffix(".expect.json")
    (source,) = set(expectation.parent.glob(f"{stem}.*")) - {expectation}
    expected = json.loads(expectation.read_text(encoding="utf-8"))["reports"]
    reading = read(source.read_bytes())
    if len(reading.crashes) != len(expected) or not (expected or reading.detail):
        return [f"{len(reading.crashes)} crashes, and the detail {reading.detail!r}"]
    pairs = zip(expected, reading.crashes, strict=True)
    return [fault for pair in pairs for fault in crash_faults(*pair)]


def test_every_case_is_read_right():
    found = {path.name: faults(path) for path in needs.corpus().rglob("*.expect.json")}
    assert found
    assert {name: listed for name, listed in found.items() if listed} == {}


def test_an_ips_and_its_translated_report_are_one_occurrence():
    (ips,) = read(needs.corpus("apple/ips-simulator-x86-raised-signal.ips").read_bytes()).crashes
    (text,) = read(needs.corpus("apple/translated-report-with-full-json.txt").read_bytes()).crashes
    assert ips.identity == text.identity is not None


def test_a_real_tombstone_and_its_protobuf_have_one_identity():
    (text,) = read(needs.corpus("android/tombstone-full-15.txt").read_bytes()).crashes
    (binary,) = read(needs.corpus("android/proto-segv-apk-library.pb").read_bytes()).crashes
    assert text.identity == binary.identity is not None
    assert text.frames == binary.frames
