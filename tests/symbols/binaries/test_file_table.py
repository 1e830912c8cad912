"""A build lists its source files as its frames name them."""

import pytest

from symbols.binaries import source_paths
from symbols.builds.catalog import StoredCatalog
from tests.support import crashy
from tests.support.builds import add_builds


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("file", "build_id", "paths"),
    [
        (crashy.DEBUG, crashy.BUILD_ID, ["/src/crashy.cpp"]),
        (crashy.SYMBOL_FILE, crashy.BUILD_ID, ["/src/crashy.cpp"]),
        (crashy.DSYM_FILE, crashy.UUID, ["/src/crashy.cpp"]),
        (crashy.STRIPPED, crashy.BUILD_ID, []),
    ],
    ids=["debug file", "symbol file", "dSYM", "stripped"],
)
def test_a_stored_build_lists_its_source_files(file, build_id, paths):
    add_builds(file)
    assert StoredCatalog().image(build_id).source_paths() == paths


@pytest.mark.parametrize(
    ("parts", "path"),
    [
        (("/work/build", "../src", "./a.c"), "/work/src/a.c"),
        (("/work", "/usr/include", "math.h"), "/usr/include/math.h"),
        (("/", "", "a.c"), "/a.c"),
        ((".", "../../base", "a.c"), "../../base/a.c"),
        (("C:\\work", "D:/ndk", "a.h"), "D:/ndk/a.h"),
        (("C:\\work\\build", "..\\src", "a.c"), "C:/work/src/a.c"),
    ],
)
def test_the_parts_of_a_path_are_joined(parts, path):
    assert source_paths.join(*parts) == path
