import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.support import crashy
from tests.support.crashes import backtrace, tombstone
from tests.support.servers import Server, Site

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
#: Real ids for most requests, so that they get past the look-up.
CONFIG = """
[dictionaries]
slugs = {{ values = ["default"] }}
versions = {{ values = ["2.0", "2.1"] }}
ids = {{ values = [1, 2, 3, 4, 5, 6] }}
builds = {{ values = ["{build}"] }}

[parameters]
"path.slug" = {{ dictionary = "slugs", probability = 0.9 }}
"path.build_id" = {{ dictionary = "builds", probability = 0.5 }}
"path.version" = {{ dictionary = "versions", probability = 0.5 }}
"query.wait" = false

[[operations]]
include-path-regex = "/(issues|crashes|filings|build-files)/.id"
parameters = {{ "path.id" = {{ dictionary = "ids", probability = 0.9 }} }}
"""


def test_the_schema_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/projects/{slug}/uploads/" in (tmp_path / "schema.yaml").read_text()


def test_every_answer_is_described(client):
    paths = client.get("/api/schema/", {"format": "json"}).json()["paths"]
    descriptions = {
        f"{method} {path} {code}": answer["description"]
        for path, operations in paths.items()
        for method, operation in operations.items()
        for code, answer in operation["responses"].items()
    }
    assert "get /api/v1/builds/ 200" in descriptions
    # Without a description, an empty answer is given this one.
    assert [name for name, text in descriptions.items() if text in ("", "No response body")] == []


def test_a_list_keeps_its_name_and_its_paging(client):
    paths = client.get("/api/schema/", {"format": "json"}).json()["paths"]
    reads = [operations["get"] for operations in paths.values() if "get" in operations]
    lists = [each for each in reads if "/Paginated" in str(each["responses"]["200"])]
    assert "builds_list" in [each["operationId"] for each in lists]
    for each in lists:
        assert each["operationId"].endswith("_list")
        assert {"limit", "offset"} <= {parameter["name"] for parameter in each["parameters"]}


@pytest.mark.slow
def test_schemathesis_finds_no_error_and_no_mismatch(tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG.format(build=crashy.BUILD_ID))
    with Server(tmp_path / "data") as server:
        site = Site(server, "default")
        site.upload_build(crashy.UNSTRIPPED)
        for text in (
            crashy.tombstone(),
            crashy.lldb_backtrace(),
            backtrace("xnn_run"),
            tombstone(),
        ):
            site.upload(text)
        site.upload(tombstone("decode", message="Oh no"), app_version="2.1")
        row = {"day": "2026-06-15", "os_name": "Android", "sessions": 100}
        usage = [row | {"app_version": version} for version in ("2.0", "2.1")]
        site.api.put("projects/default/usage/", json=usage).raise_for_status()
        site.api.post("issues/1/filings/", json={"reference": "FB1234567"})
        # Deleting comes last, so that the other routes meet the data.
        for selection in ("--exclude-method", "--include-method"):
            command = [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{server.url}/api/schema/", selection, "DELETE", "--checks", CHECKS),
                *("--header", f"Authorization: {server.api.headers['Authorization']}"),
                *("--phases", "coverage,fuzzing", "--max-examples", "25", "--seed", "1"),
                # The server would send alerts to whatever URL it made up.
                *("--exclude-operation-id", "projects_channels_create"),
            ]
            result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert result.returncode == 0, result.stdout + result.stderr
        assert server.api.get("projects/default/channels/").json()["results"] == []
        assert "Traceback" not in server.serve.output
