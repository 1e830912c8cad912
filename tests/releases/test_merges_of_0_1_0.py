"""Release 0.1.0 wrote a merge's outcome into the survivor, and copied filings to it."""

from tests.releases.stored import TOKEN, write_data_folder
from tests.support.servers import Server, api_client

# Issue 4 is open and merged into issue 3, which has the filing FB1234567.
AFTER_THE_MERGE = """
UPDATE ingest_issue SET status = 'ignored' WHERE id = 3;
INSERT INTO upstream_filing
    (issue_id, reference, state, workaround, created_at, fixed_in_os, fixed_in_version)
VALUES
    (4, 'FB1234567', 'declined', 'Was hidden', '2026-01-01 00:00:00', '', ''),
    (4, 'FB2000000', 'filed', '', '2026-01-02 00:00:00', '', ''),
    (3, 'FB2000000', 'fixed', 'Edited copy', '2026-01-02 00:00:00', '', ''),
    (4, 'FB3000000', 'filed', 'Its copy was removed', '2026-01-03 00:00:00', '', '');
"""


def test_an_old_merge_keeps_its_outcome_and_can_be_undone(tmp_path):
    server = Server(tmp_path / "data")
    write_data_folder("0.1.0", server.data, then=AFTER_THE_MERGE)

    with server, api_client(server.url, TOKEN) as api:

        def workarounds(issue_id):
            filings = api.get(f"issues/{issue_id}/filings/").json()["results"]
            return {filing["workaround"] for filing in filings}

        assert workarounds(3) == {"Restart", "Was hidden", "Edited copy"}
        api.patch("issues/2/", json={"status": "ignored"}).raise_for_status()
        assert api.post("issues/3/merge/", json={"issues": [2]}).json()["status"] == "ignored"
        assert workarounds(3) == {"Restart", "Was hidden", "Edited copy"}

        assert api.post("issues/4/unmerge/").json()["status"] == "open"
        assert workarounds(3) == {"Restart"}
        assert workarounds(4) == {"Was hidden", "Edited copy", "Its copy was removed"}
