"""The manual's snippets, run as they are printed."""

import os
import re
import subprocess
import textwrap
import zipfile
from pathlib import Path

import pytest

from tests.support import crashy, needs
from tests.support.servers import Server

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def own_server(tmp_path, new_database):
    """Builds belong to the installation, so other tests' versions would show on a shared one."""
    with Server(tmp_path / "data", **new_database()) as server:
        yield server


def test_the_ci_step_takes_a_version_only_from_a_tag_that_is_one(own_server, tmp_path):
    needs.program("curl")
    step = re.search(r"  run: \|\n(?P<script>.*?)```", (DOCS / "symbols.md").read_text(), re.DOTALL)
    bundle = tmp_path / "app/build/outputs/bundle/release/app-release.aab"
    bundle.parent.mkdir(parents=True)
    with zipfile.ZipFile(bundle, "w") as archive:
        archive.write(crashy.STRIPPED, "base/lib/x86_64/libcrashy.so")
    env = {
        "PATH": os.environ["PATH"],
        "CRASHBOARD_URL": own_server.url,
        "CRASHBOARD_TOKEN": own_server.api.headers["Authorization"].removeprefix("Bearer "),
    }

    for ref in ("heads/main", "heads/v3", "tags/nightly", "tags/v2.4.0", "tags/2.5"):
        github = {"GITHUB_REF": f"refs/{ref}", "GITHUB_REF_NAME": ref.partition("/")[2]}
        command = ["bash", "-ec", textwrap.dedent(step["script"])]
        subprocess.run(command, cwd=tmp_path, env=env | github, check=True, capture_output=True)

    build = own_server.api.get(f"builds/{crashy.BUILD_ID}/").json()
    assert sorted(build["app_versions"]) == ["2.4.0", "2.5"]
