"""A path in debug information leads to a file in the given folders, or to none."""

import hashlib
import os
from pathlib import Path

import pytest

from symbols.binaries.contents import RefusalError
from symbols.binaries.limits import BuildLimits
from symbols.binaries.source_folders import SourceFolders

TEXT = "int a;\nint b;\n"
MD5 = hashlib.md5(TEXT.encode()).hexdigest()


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in ("app/src", "app-private", "other/src"):
        Path(folder).mkdir(parents=True)
    Path("app/src/a.c").write_text(TEXT)
    Path("other/src/a.c").write_text("Another file of that name.")
    Path("app-private/key.h").write_text(TEXT)
    Path("link").symlink_to("app")
    Path("app/inner.c").symlink_to("src/a.c")
    Path("app/outer").symlink_to("../app-private")
    Path("app/loop.c").symlink_to("loop.c")
    Path("app/large.c").write_text(" " * 101)
    Path("app/binary.c").write_bytes(b"\x7fELF\2\1\1" + bytes(9))
    os.mkfifo("app/pipe.c")


def read(path, folders="app", prefixes=(), checksums=()):
    limits = BuildLimits(source_file_bytes=100)
    found = SourceFolders(list(map(Path, folders.split())), prefixes, limits)
    source = found.read(path.format(here=Path.cwd()), checksums)
    return source and source.text


@pytest.mark.parametrize("folders", ["app", "./app/", "link", "other/../app", "app link"])
def test_a_file_is_found_however_it_and_the_folder_are_reached(folders):
    for path in ("{here}/app/src/a.c", "{here}/link/src/a.c", "{here}/app/inner.c", "src/a.c"):
        assert read(path, folders) == TEXT


@pytest.mark.parametrize(
    "path",
    ["{here}/app-private/key.h", "../app-private/key.h", "C:/outer/key.h", "/a\0", "absent.c"],
)
@pytest.mark.parametrize("checksums", [[], [MD5]])
def test_nothing_outside_is_read(path, checksums):
    assert read(path, checksums=checksums) is None


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("{here}/app/outer/key.h", "link leads out"),
        ("outer/key.h", "link leads out"),
        ("{here}/app/absent.c", "No such file"),
        ("loop.c", "symbolic links"),
        ("pipe.c", "not a regular file"),
        ("binary.c", "not text"),
        ("large.c", r"CRASHBOARD_MAX_SOURCE_FILE_BYTES \(100\)"),
    ],
)
def test_a_file_that_cannot_be_sent_is_refused_by_its_cause(path, cause):
    with pytest.raises(RefusalError, match=cause):
        read(path)


def test_a_checksum_tells_an_edited_file_from_one_with_other_line_ends():
    Path("app/src/a.c").write_text(TEXT, newline="\r\n")
    assert read("src/a.c", checksums=[MD5]) == "int a;\r\nint b;\r\n"
    Path("app/src/a.c").write_text(f"\n{TEXT}")
    with pytest.raises(RefusalError, match="changed since the build"):
        read("src/a.c", checksums=[MD5])


@pytest.mark.parametrize(
    ("path", "prefix"),
    [("/ci/job/src/a.c", "/ci/job/"), ("C:/job/src/a.c", "C:\\job"), ("../../src/a.c", "../..")],
)
def test_a_build_from_elsewhere_needs_checksums_or_its_prefix(path, prefix):
    assert read(path) is None
    assert read(path, "other", checksums=[MD5]) is None
    assert read(path, checksums=[MD5]) == read(path, prefixes=[prefix]) == TEXT


def test_a_relative_path_that_two_folders_have_is_not_guessed():
    assert read("src/a.c", "other app", checksums=[MD5]) == TEXT
    with pytest.raises(RefusalError, match="Several of the folders"):
        read("src/a.c", "other app")
