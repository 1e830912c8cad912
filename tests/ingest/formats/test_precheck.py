import gzip

import pytest

from ingest.formats import LimitError, ReportLimits, check_limits, read
from tests.support.crashes import tombstone

SMALL = ReportLimits(max_crashes=2, max_json_depth=10)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_too_many_crashes_and_too_deep_json_are_refused_at_once(pack):
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_CRASHES_PER_FILE"):
        check_limits(pack("".join(tombstone("decode") for _ in range(3)).encode()), SMALL)
    with pytest.raises(LimitError, match="CRASHBOARD_MAX_JSON_DEPTH"):
        check_limits(pack(b'{"crashDiagnostics": ' + b"[" * 20 + b"]" * 20 + b"}"), SMALL)


def test_a_file_that_only_looks_too_full_is_accepted():
    data = (tombstone("decode", pid=7) * 3 + "Progress: " + "[" * 20).encode()
    check_limits(data, SMALL)
    assert len(read(data, SMALL).crashes) == 1


def test_a_report_without_its_line_ends_is_named_and_not_guessed_at():
    reading = read(tombstone("decode", "play").replace("\n", "").encode())
    assert reading.crashes == []
    assert "--data-binary" in reading.detail
