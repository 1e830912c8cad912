"""What pip installs, into a clean environment outside the checkout, does the main job."""

import re
import subprocess
import sys
import zipfile

import httpx
import pytest

from tests.production.setups import Alone
from tests.support import crashy, needs
from tests.support.servers import sign_in

pytestmark = pytest.mark.slow


def run(*command, cwd):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", needs.ROOT, cwd=folder)
    (built,) = folder.glob("crashboard-*.whl")
    return built


@pytest.fixture
def repository():
    needs.program("git")
    if not (needs.ROOT / ".git").exists():
        needs.unavailable("needs a git checkout")
    return f"git+{needs.ROOT.resolve().as_uri()}"


def test_the_wheel_holds_every_file_of_the_product(wheel, repository):
    listed = run("git", "ls-files", "crashboard", "ingest", "symbols", "templates", cwd=needs.ROOT)
    wanted = {re.sub("^templates/", "crashboard/templates/", name) for name in listed.splitlines()}

    assert wanted - set(zipfile.ZipFile(wheel).namelist()) == set()


@pytest.mark.parametrize("source", ["wheel", "repository"])
def test_an_installed_copy_does_the_main_job(source, request, tmp_path):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    run(
        "venv/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        request.getfixturevalue(source),
        cwd=tmp_path,
    )

    command = str(tmp_path / "venv/bin/crashboard")
    with Alone(tmp_path / "data", migrates=True, command=command) as server:
        server.site.upload_build(crashy.UNSTRIPPED)
        (crash,) = server.site.upload(crashy.tombstone())["crashes"]
        assert [frame["function"] for frame in crash["frames"]] == crashy.FUNCTIONS

        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as browser:
            sign_in(browser, server.password)
            issue = f"/issues/{crash['issue']}/"
            pages = ["/projects/default/", issue, f"{issue}upstream/", f"/crashes/{crash['id']}/"]
            texts = [browser.get(page).raise_for_status().text for page in pages]
            assert all("crashy::" in text for text in texts)
            texts.append(browser.get("/api/docs/").raise_for_status().text)
            assets = set(re.findall(r'"(/static/[^"#]+)', "".join(texts)))
            assert {asset.rpartition(".")[2] for asset in assets} >= {"css", "js"}
            for asset in assets:
                browser.get(asset).raise_for_status()

        server.run("demo")
        server.assert_counts_agree()
        assert server.logs.endswith("Ctrl-C stops the server.\n"), server.logs
