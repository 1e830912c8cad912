"""Release 0.1.0 stored versions as they were sent, and dropped that of a build uploaded as two."""

import pytest

from tests.releases.stored import TOKEN, write_data_folder
from tests.support import crashy
from tests.support.servers import Server, api_client, eventually

# Crash 1 had 2.0 from its build, until that was uploaded again on the next day.
ROBBED = """
UPDATE symbols_build SET app_versions = '["2.0", "v2.0.1", "2.0.1"]';
UPDATE symbols_buildupload SET app_version = 'v2.0.1', created_at = '2026-12-26 10:00:00'
WHERE app_version = '';
UPDATE ingest_environment SET app_version = '', digest = 'robbed' WHERE id = 1;
DELETE FROM ingest_issuefacet WHERE key = 'app_version';
DELETE FROM ingest_projectfacet WHERE key = 'app_version';
UPDATE ingest_issue SET resolved_in = 'v2.1' WHERE id = 1;
"""
# Crash 2 is pruned. It was sent as V2.1, and crash 3 as v2.1.
MISSPELT = """
DELETE FROM ingest_crash WHERE id = 2;
UPDATE ingest_tally SET pruned = 1 WHERE id = 2;
UPDATE ingest_crash SET inherits_app_version = 0 WHERE id = 3;
UPDATE ingest_upload SET metadata = '{"app_version": "v2.1"}'
WHERE id = (SELECT upload_id FROM ingest_crash WHERE id = 3);
UPDATE ingest_environment SET app_version = 'V2.1', digest = 'upper' WHERE id = 2;
UPDATE ingest_environment SET app_version = 'v2.1', digest = 'lower' WHERE id = 3;
INSERT INTO ingest_issuefacet (count, key, value, issue_id)
VALUES (1, 'app_version', 'V2.1', 2), (1, 'app_version', 'v2.1', 3);
INSERT INTO ingest_projectfacet (count, key, value, project_id)
VALUES (1, 'app_version', 'V2.1', 1), (1, 'app_version', 'v2.1', 1);
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("versions") / "data")
    write_data_folder("0.1.0", server.data, then=ROBBED + MISSPELT)
    with server:
        yield server


@pytest.fixture(scope="module")
def get(server):
    with api_client(server.url, TOKEN) as api:
        eventually(lambda: not api.get("projects/default/changes/").json()["results"])
        yield lambda route: api.get(route).raise_for_status().json()


def test_a_crash_gets_back_the_version_that_a_later_upload_took(get):
    assert get(f"builds/{crashy.BUILD_ID}/")["app_versions"] == ["2.0", "2.0.1"]
    assert get("crashes/1/")["app_version"] == "2.0"


def test_spellings_become_one_also_in_the_counts_of_pruned_crashes(server, get):
    assert get("crashes/3/")["app_version"] == "2.1"
    assert (get("issues/1/")["status"], get("issues/1/")["resolved_in"]) == ("resolved", "2.1")
    code = """from ingest.maintenance.recount import disagreements
print(*ProjectFacet.objects.filter(key="app_version").order_by("value").values_list("value", "count"))
print(Crash.objects.get(pk=3).sent_app_version, disagreements(Project.objects.get()))"""
    assert server.python(code).splitlines() == ["('2.0', 1) ('2.1', 2)", "2.1 []"]
