"""Stored builds, as debuggers fetch them."""

import subprocess
from pathlib import Path

import pytest
from django.core.files.storage import default_storage

from symbols.models import BuildFile
from tests.support import crashy, needs
from tests.support.builds import add_builds

MINI_DEBUG = crashy.STRIPPED.with_name("libcrashy.minidebug.so")


@pytest.fixture
def fetch(with_token):
    client = with_token("symbols")

    def get(part, build_id=crashy.BUILD_ID):
        response = client.get(f"/buildid/{build_id}/{part}")
        return response.getvalue() if response.status_code == 200 else response.status_code

    return get


def test_debuginfod_find_gets_both_parts_with_a_token_and_none_without(site, tmp_path):
    folder = crashy.BINARIES / "android-x86"
    debug = tmp_path / "libcrashy.so.debug"
    objcopy = needs.program("llvm-objcopy-16", "llvm-objcopy")
    subprocess.run([objcopy, "--only-keep-debug", folder / "libcrashy.so", debug], check=True)
    parts = {"debuginfo": debug, "executable": folder / "libcrashy.stripped.so"}
    for path in parts.values():
        (build,) = site.upload_build(path)["builds"]
    (tmp_path / "headers").write_text(f"Authorization: {site.api.headers['Authorization']}\n")

    def find(part, cache, **variables):
        env = {"DEBUGINFOD_URLS": site.server.url, "DEBUGINFOD_CACHE_PATH": tmp_path / cache}
        command = [needs.program("debuginfod-find"), part, build["build_id"]]
        return subprocess.run(command, env=env | variables, capture_output=True, text=True)

    for part, path in parts.items():
        found = find(part, "cache", DEBUGINFOD_HEADERS_FILE=tmp_path / "headers")
        assert found.returncode == 0, found.stderr
        assert Path(found.stdout.strip()).read_bytes() == path.read_bytes()
        assert find(part, "other-cache").returncode == 1
    site.api.delete(f"builds/{build['build_id']}/")


def test_the_richest_file_that_will_do_is_sent(fetch):
    assert fetch("debuginfo") == fetch("executable") == 404
    add_builds(crashy.STRIPPED)
    assert (fetch("debuginfo"), fetch("executable")) == (404, crashy.STRIPPED.read_bytes())
    add_builds(MINI_DEBUG)
    assert fetch("debuginfo") == fetch("executable") == MINI_DEBUG.read_bytes()
    add_builds(crashy.DEBUG)
    assert fetch("debuginfo", crashy.BUILD_ID.upper()) == crashy.DEBUG.read_bytes()
    assert fetch("executable") == MINI_DEBUG.read_bytes()
    assert fetch("debuginfo", crashy.BUILD_ID[:20]) == 404


def test_a_lost_file_gives_way_to_the_next(fetch):
    add_builds(crashy.DEBUG, crashy.UNSTRIPPED)
    default_storage.delete(BuildFile.objects.first().file.name)
    assert fetch("debuginfo") == crashy.DEBUG.read_bytes()


def test_a_dsym_is_found_by_its_uuid(fetch):
    add_builds(crashy.DSYM_FILE)
    assert fetch("debuginfo", crashy.UUID) == crashy.DSYM_FILE.read_bytes()
    assert fetch("executable", crashy.UUID) == 404


def test_a_breakpad_file_is_not_sent_to_a_debugger(fetch):
    symbols = (
        "MODULE Linux arm64 576386473CFCDED1BE192E77B57478490 libcrashy.so\n"
        f"INFO CODE_ID {crashy.BUILD_ID}\nFILE 0 a.c\nFUNC 1000 20 0 play\n1000 20 7 0\n"
    )
    assert add_builds(symbols.encode()).builds[0]["build_id"] == crashy.BUILD_ID
    assert fetch("debuginfo") == 404
