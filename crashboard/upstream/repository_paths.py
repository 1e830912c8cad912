"""From a path on the machine that made a build to the path in its repository."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from symbols.binaries.source_paths import is_absolute, normalise

#: As a prefix, it stands for every relative path.
RELATIVE = "."
#: In a prefix, it stands for any one folder, such as a CI job's number.
ANY_FOLDER = "*"
# "C:" in "C:/src/app"
_DRIVE = re.compile(r"[A-Za-z]:(?:/|$)")
#: A compiler's or an SDK's own files, wherever it is installed.
_TOOLCHAIN_FILE = re.compile(
    r"""
      /usr/(?:local/)?include/          # /usr/include/string.h, and the same in a sysroot
    | /include/c\+\+/                   # /opt/gcc/include/c++/12/bits/stl_vector.h
    | /libc(?:\+\+|xx)(?:abi)?/(?:include|src)/     # llvm-project/libcxx/src/string.cpp
    | /lib(?:64)?/(?:clang|gcc)/        # /usr/lib/llvm-16/lib/clang/16/include/arm_neon.h
    | \.(?:sdk|xctoolchain)/(?:System|usr)/         # iPhoneOS.sdk/System/Library/Frameworks/
    | /rustc/[0-9a-f]{7,}/ | /rustlib/src/          # /rustc/1159e78c/library/core/src/option.rs
    """,
    re.VERBOSE,
)
#: Folders that may lie in a checkout, or have a relative path, and yet are in no commit.
_FOREIGN_FOLDER = re.compile(
    r"""
    (?:^|/)
    (?: # What a build generates.
        \.cxx | \.externalNativeBuild | build/(?:generated|intermediates) | CMakeFiles
      | bazel-out | buck-out | DerivedData | DerivedSources | \.build | target/[^/]+/build
        # What package managers download.
      | _deps | vcpkg_installed | \.conan2? | \.gradle | \.cargo | node_modules | Pods
      | Carthage | SourcePackages | \.pub-cache | \.symlinks | Library/PackageCache | pkg/mod
        # Where toolchains and SDKs are installed, and where their own libraries were built.
      | usr/(?:local/)?(?:lib|go) | opt/homebrew | nix/store
      | Program\ Files[^/]* | Xcode[^/]*\.app | Library/Developer | AppleInternal | com\.apple\.xbs
      | ndk/\d[\d.]+ | ndk-bundle | android-ndk-r[^/]+ | toolchains/llvm | bionic/libc
      | llvm-project | buildbot/src | rust/deps | \.rustup
    )/
    """,
    re.VERBOSE,
)
# "<compiler-generated>", "@__swiftmacro_3App5ModelfMm_.swift", Dart's "package:ink/ink.dart"
_NO_FILE = re.compile(r"(?:^|/)(?:<[^/]*>|@__swiftmacro_[^/]*)$|^[\w-]{2,}:")
#: Bazel compiles here, with other repositories under "external/".
_BAZEL_ROOT = re.compile(r"\.|/proc/self/cwd|.*/execroot/[^/]+")


class Prefix(NamedTuple):
    """A folder of the build machine, and the repository's folder that it is: "" for the root."""

    path: str
    folder: str = ""


def in_repository(path: str, prefixes: Iterable[Prefix]) -> str | None:
    """Return a file's path in the repository, if it has one."""
    path = normalise(path)
    prefix = longest_prefix(path, prefixes)
    if prefix is None:
        return None
    rest = _below(prefix.path, path)
    if not rest or is_foreign(rest):
        return None
    if rest.startswith("external/") and _BAZEL_ROOT.fullmatch(prefix.path):
        return None
    return posixpath.join(prefix.folder, rest)


def longest_prefix(path: str, prefixes: Iterable[Prefix]) -> Prefix | None:
    """Return the prefix that decides about a normalised path."""
    matching = [prefix for prefix in prefixes if _below(prefix.path, path)]
    return max(matching, key=_specificity, default=None)


def is_foreign(path: str) -> bool:
    """Tell whether a normalised path shows that its file is generated, or someone else's."""
    return is_toolchain(path) or bool(_FOREIGN_FOLDER.search(path) or _NO_FILE.search(path))


def is_toolchain(path: str) -> bool:
    """Tell whether a normalised path is that of a system header or of a standard library."""
    return bool(_TOOLCHAIN_FILE.search(f"/{path}"))


def _below(prefix: str, path: str) -> str | None:
    """Return what follows a prefix in a path. Only whole folders match."""
    if _is_rooted(prefix) != _is_rooted(path):
        return None
    folders, parts = _segments(prefix), _segments(path)
    if len(parts) <= len(folders) or parts[len(folders)] == "..":
        return None
    on_windows = bool(_DRIVE.match(path))
    for folder, part in zip(folders, parts, strict=False):
        is_same = folder.lower() == part.lower() if on_windows else folder == part
        if not is_same and (folder != ANY_FOLDER or part == ".."):
            return None
    return "/".join(parts[len(folders) :])


def _is_rooted(path: str) -> bool:
    return is_absolute(f"{path}/")


def _segments(path: str) -> list[str]:
    return [part for part in path.split("/") if part not in ("", RELATIVE)]


def _specificity(prefix: Prefix) -> tuple[int, int]:
    folders = _segments(prefix.path)
    return len(folders), -folders.count(ANY_FOLDER)
