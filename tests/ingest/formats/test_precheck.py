import gzip
import io
import zipfile

import pytest

from ingest.formats import LimitError, ReportLimits, check_limits, precheck, read
from tests.support.crashes import tombstone

SMALL = ReportLimits(max_crashes=2, max_json_depth=10)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_too_many_crashes_and_too_deep_json_are_refused_at_once(pack):
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_CRASHES_PER_FILE"):
        check_limits(pack("".join(tombstone("decode") for _ in range(3)).encode()), SMALL)
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_JSON_DEPTH"):
        check_limits(pack(b'{"crashDiagnostics": ' + b"[" * 20 + b"]" * 20 + b"}"), SMALL)


@pytest.mark.parametrize("values_before", [0, 100, 5_000])
def test_depth_is_found_among_many_flat_values(values_before):
    def nested(depth):
        return b'{"a": [' + b"{}," * values_before + b"[" * depth + b"]" * depth + b"]}"

    limits = ReportLimits(max_json_depth=300)
    check_limits(nested(298), limits)
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_JSON_DEPTH"):
        check_limits(nested(299), limits)


def test_a_file_that_only_looks_too_full_is_accepted():
    data = (tombstone("decode", pid=7) * 3 + "Progress: " + "[" * 20).encode()
    check_limits(data, SMALL)
    assert len(read(data, SMALL).crashes) == 1


def zipped(reports):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for number, report in enumerate(reports):
            archive.writestr(str(number), report)
    return data.getvalue()


def joined(reports):
    return "".join(reports).encode()


@pytest.mark.parametrize("pack", [joined, zipped])
def test_a_far_too_full_file_is_refused_without_reading_it_all(pack, monkeypatch):
    monkeypatch.setattr(precheck, "read_within_limits", lambda *_: pytest.fail("read it all"))
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_CRASHES_PER_FILE"):
        check_limits(pack(tombstone("decode") for _ in range(100)), SMALL)


@pytest.mark.parametrize("pack", [joined, zipped])
def test_a_file_of_many_copies_of_few_enough_crashes_is_accepted(pack):
    limits = ReportLimits(max_crashes=20)
    data = pack([tombstone("decode") for _ in range(20)] * 8)
    check_limits(data, limits)
    assert len(read(data, limits).crashes) == 20


def test_the_estimates_reach_across_blocks(monkeypatch):
    monkeypatch.setattr(precheck, "BLOCK", 7)
    test_too_many_crashes_and_too_deep_json_are_refused_at_once(bytes)


def test_a_report_without_its_line_ends_is_named_and_not_guessed_at():
    reading = read(tombstone("decode", "play").replace("\n", "").encode())
    assert reading.crashes == []
    assert "--data-binary" in reading.detail
