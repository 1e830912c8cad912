"""`--sources` takes the files that debug information names under a folder, and nothing else."""

import io
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from symbols.builds.catalog import StoredCatalog
from symbols.models import Build, BuildUpload, SourceFile
from symbols.sources.store import store_sources
from tests.support import crashy, needs
from tests.support.builds import add_builds, zipped
from tests.support.chunk_uploads import source_bundle
from tests.support.stored_sources import read_source

HEADER = "static int twice(int x) { return 2 * x; }\n"
PLAYER = """#include "../include/twice.h"
#include "../../vendor/half.h"
int play(int x) { return twice(half(x)); }
"""
SENT = {"player.c": PLAYER, "twice.h": HEADER}


@pytest.fixture
def app(tmp_path, project, monkeypatch):
    """A checkout, beside a folder with a header that it includes."""
    files = {
        "app/src/player.c": PLAYER,
        "app/include/twice.h": HEADER,
        "app/src/unused.c": "int unused;\n",
        "app/.env": "PASSWORD=1\n",
        "vendor/half.h": "static int half(int x) { return x / 2; }\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "app/out").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path / "app"


def built(app, flags="", source="../src/player.c", folder="out"):
    usual = "--target=aarch64-linux-android -g -shared -nostdlib -fuse-ld=lld -Wl,--build-id"
    command = [needs.program("clang-16"), *usual.split(), *flags.split(), source]
    subprocess.run([*command, f"-o{app}/out/libplayer.so"], cwd=app / folder, check=True)
    return app / "out/libplayer.so"


def load(*arguments):
    output = io.StringIO()
    call_command("import", "--project=app", *map(str, arguments), stdout=output, stderr=output)
    return output.getvalue()


def stored():
    """Return the text of each stored file by its name."""
    rows = SourceFile.objects.values_list("source_set__build_id", "path")
    return {Path(path).name: read_source(build_id, path) for build_id, path in rows}


def shown():
    """Return the same for the files that the build's frames are in."""
    build_id = Build.objects.get().build_id
    image = StoredCatalog().image(build_id)
    paths = {image.locate(address).file for address in range(0, 0x20000, 16)}
    texts = {Path(path).name: read_source(build_id, path) for path in paths - {None}}
    return {name: text for name, text in texts.items() if text}


def test_a_stored_build_gets_the_named_files_under_the_folder_once(app):
    library = built(app, "-gdwarf-4")
    add_builds(library)
    assert "Loaded 2 source files; 0 already there." in load(library, "--sources=app/")
    assert stored() == shown() == SENT
    assert "Loaded 0 source files; 2 already there." in load(library, "--sources=app/")
    assert BuildUpload.objects.count() == 2


def test_checksums_find_the_files_of_a_build_from_elsewhere_unless_they_changed(app):
    library = built(app, f"-gdwarf-5 -gz -ffile-prefix-map={app.parent}=/ci/job")
    (app / "src/player.c").write_text(f"// A new line\n{PLAYER}")
    load(library, "--sources=app")
    assert stored() == shown() == {"twice.h": HEADER}


def test_without_checksums_the_command_says_where_the_build_was_made(app):
    library = built(app, f"-gdwarf-4 -ffile-prefix-map={app.parent}=/ci/job")
    assert "is under app. They are in /ci/job (3 files)." in load(library, "--sources=app")
    assert stored() == {}


def test_without_checksums_a_newer_file_is_doubted_and_replaces_nothing(app):
    library = built(app, f"-gdwarf-4 -ffile-prefix-map={app}=.")
    (entry,) = add_builds(library).builds
    store_sources(entry["build_id"], [("src/player.c", PLAYER)])
    (app / "src/player.c").write_text(f"// A new line\n{PLAYER}")
    os.utime(library, (0, 0))

    output = load(library, "--sources=app")

    assert "Skipped src/player.c: It is newer than the build, and differs" in output
    assert "1 source file newer than the build, such as include/twice.h." in output
    assert stored() == shown() == SENT


def test_a_remapped_path_is_found_without_its_compilation_directory(app):
    library = built(app, f"-gdwarf-4 -ffile-prefix-map={app}/=", source=app / "src/player.c")
    load(library, "--sources=app")
    assert stored() == shown() == SENT


@pytest.mark.parametrize(
    ("version", "folder", "source"),
    [
        (4, "out", "{app}/src/player.c"),
        (5, "out", "{app}/src/player.c"),
        (5, "out", "../src/player.c"),
        (4, "src", "{app}/src/player.c"),
        (5, "src", "player.c"),
    ],
)
def test_remapped_paths_count_from_the_root_wherever_the_compiler_ran(app, version, folder, source):
    flags = f"-gdwarf-{version} -ffile-prefix-map={app}=."
    load(built(app, flags, source.format(app=app), folder), "--sources=app")
    paths = set(SourceFile.objects.values_list("path", flat=True))
    assert paths == {"src/player.c", "include/twice.h"}
    assert shown() == SENT


def test_a_header_beside_a_file_stays_in_the_compilation_directory(app):
    (app / "src/twice.h").write_text(HEADER)
    (app / "twice.h").write_text("// Another file of that name\n")
    (app / "src/player.c").write_text('#include "twice.h"\nint play(int x) { return twice(x); }\n')
    load(built(app, f"-gdwarf-4 -ffile-prefix-map={app}=.", "player.c", "src"), "--sources=app")
    assert read_source(Build.objects.get().build_id, "src/twice.h") == shown()["twice.h"] == HEADER


def test_each_kind_of_build_names_its_files(app):
    shutil.copy(crashy.BINARIES / "crashy.cpp", app)
    builds = {"lib.sym": crashy.SYMBOL_FILE, "fat": crashy.FAT, "lib.so": crashy.STRIPPED}
    Path("builds.zip").write_bytes(zipped(builds))
    output = load("builds.zip", crashy.DSYM, "--sources=app", "--source-prefix=/src")
    for build_id in (crashy.BUILD_ID, crashy.UUID):
        assert read_source(build_id, "/src/crashy.cpp") == (app / "crashy.cpp").read_text()
    (stripped,) = [line for line in output.splitlines() if "no debug information" in line]
    assert stripped.startswith("libcrashy.dylib (x86_64)")


def test_a_bundle_is_taken_as_a_file(app):
    Path("lib.src.zip").write_bytes(source_bundle(crashy.BUILD_ID, {"/a.c": b"int a;"}))
    assert "Loaded 1 source file;" in load("lib.src.zip")
    assert stored() == {"a.c": "int a;"}


def test_a_refused_bundle_fails_the_command(app, settings):
    settings.CRASHBOARD_MAX_SOURCE_BUNDLE_BYTES = 10
    with pytest.raises(CommandError, match="1 file could not be used"):
        load(built(app), "--sources=app")


@pytest.mark.parametrize(
    ("option", "complaint"),
    [
        ("--sources=absent", "'absent' is not a folder"),
        ("--sources=", "'' is not a folder"),
        ("--source-prefix=/ci", "needs --sources"),
    ],
)
def test_a_wrong_option_stops_the_command_before_it_loads(app, option, complaint):
    with pytest.raises(CommandError, match=complaint):
        load(crashy.DEBUG, option)
    assert not Build.objects.exists()
