"""Prefixes: reading them, applying them, and guessing them."""

import posixpath

import pytest
from django.core.exceptions import ValidationError

from crashboard.sources.checkouts import checkouts
from crashboard.sources.prefixes import as_lines, read_lines
from crashboard.upstream.repository_paths import in_repository


@pytest.mark.parametrize(
    ("prefixes", "path", "expected"),
    [
        ("/ci/app/", "/ci/app/src/a.cpp", "src/a.cpp"),
        ("/ci/app", "/ci/app-old/src/a.cpp", None),
        ("/ci/app", "/CI/App/src/a.cpp", None),
        ("/ci/app", "/ci/app/.cxx/arm64/../../src/./a.cpp", "src/a.cpp"),
        ("/ci/app", "/ci/app/../secret/a.cpp", None),
        ("/ci/app", "ci/app/a.cpp", None),
        ("/", "/src/a.cpp", "src/a.cpp"),
        ("/", "/usr/include/stdio.h", None),
        ("/ci\n/ci/engine => /libs/engine/", "/ci/engine/a.cpp", "libs/engine/a.cpp"),
        ("/builds/*/0/app", "/builds/x7Hq/0/app/a.cpp", "a.cpp"),
        ("/ci/*\n/ci/ink -> ink", "/ci/ink/a.cpp", "ink/a.cpp"),
        ('"c:\\Work\\My App\\"', "C:\\work\\my app\\Src/A.cpp", "Src/A.cpp"),
        ("D:\\", "D:\\a.cpp", "a.cpp"),
        (".", "./src/a.cpp", "src/a.cpp"),
        (".", "/src/a.cpp", None),
        (".", "C:\\src\\a.cpp", None),
        (".", "../../src/a.cpp", None),
        ("../..", "../../src/a.cpp", "src/a.cpp"),
        ("../..", "../../../a.cpp", None),
        (".", "bionic/libc/arch-common/bionic/crtbegin_so.c", None),
        ("/proc/self/cwd", "/proc/self/cwd/external/abseil/a.cc", None),
        ("/ci/app", "/ci/app/external/ink/a.cc", "external/ink/a.cc"),
        ("/ci/app", "/ci/app/.cxx/Release/_deps/fmt-src/a.cc", None),
        ("/ci/app", "/ci/app/<compiler-generated>", None),
        ("/ci/app", "/ci/app/Pods/Ink/a.m", None),
        ("/ci/app\n/ci/app/Pods => Pods", "/ci/app/Pods/Ink/a.m", "Pods/Ink/a.m"),
        (".", "package:ink/ink.dart", None),
        ("package:app => lib", "package:app/main.dart", "lib/main.dart"),
        ("", "/ci/app/a.cpp", None),
    ],
)
def test_a_path_in_a_build_becomes_one_in_the_repository(prefixes, path, expected):
    assert in_repository(path, read_lines(prefixes)) == expected


def test_prefixes_are_written_one_way():
    typed = "/ci/app/\r\n\r\n /ci//app \nD:\\ink → libs\\ink\\\n./ => ."
    assert as_lines(read_lines(typed)) == "/ci/app\nD:/ink => libs/ink\n."


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("/a => b => c", "two arrows"),
        ("=> libs", "is empty"),
        ("/a => ../b", "no folder inside"),
        ("/a\n/a => b", "given twice"),
        ("$GITHUB_WORKSPACE", "Write a prefix out"),
        ("/ci/job-*", "one whole folder"),
        ("/a\u200b", "invisible"),
        ("/" + "a" * 500, "longer than"),
        ("/a\n" * 51, "at most 50"),
    ],
)
def test_a_mistaken_prefix_is_refused(typed, cause):
    with pytest.raises(ValidationError, match=cause):
        read_lines(typed)


@pytest.mark.parametrize(
    ("root", "files"),
    [
        ("/home/runner/work/ink/ink", ["ink/core/a.cpp"]),
        ("D:/a/other/other", ["a.cpp"]),
        ("/Volumes/workspace/repository", ["Ink/Views/A.swift"]),
        ("/builds/x7Hq/0/ink/ink", ["core/a.cpp"]),
        ("/Users/ink/Developer/Ink", ["Ink/A.swift"]),
        ("/Users/kim/StudioProjects/notes", ["app/src/main/cpp/a.cpp"]),
        ("/Users/kim/notes", ["ink/src/main/cpp/a.cpp"]),
        ("/home/kim/src/notes", ["android/app/src/main/jni/a.cpp"]),
        ("/opt/notes", ["src/a.cpp", "src/net/b.cpp"]),
        ("/opt/notes", ["engine/src/a.cpp", "ui/b.cpp"]),
        ("/src", ["a.cpp"]),
        ("../..", ["core/a.cc"]),
        (".", ["core/a.cc", "b.cc"]),
    ],
)
def test_the_checkout_is_guessed(root, files):
    folders = [posixpath.dirname(f"{root}/{file}") for file in files]
    assert checkouts(folders, "ink/ink") == {root}


def test_each_machine_has_its_own_checkout():
    assert checkouts(["/Users/kim/notes/src", "/ci/src", "/"]) == {"/Users/kim/notes", "/ci", "/"}
