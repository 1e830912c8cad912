"""Both versions of sentry-cli against the real server, with the lines that build plugins run."""

import json
import subprocess
import uuid

import pytest

from tests.support import crashy, needs
from tests.support.sentry_cli import OLD, VERSIONS, SentryCli
from tests.support.servers import Server, Site

NOTHING_SENT = "Nothing to upload, all files are on the server"
MAX_BUILD_BYTES = 200_000
MAPPING = "com.example.Player -> a.a:\n    1:3:void play():10:12 -> b\n"


@pytest.fixture(scope="module")
def own_server(tmp_path_factory, new_database):
    """Its chunks are so small that every file has several, and some need several requests."""
    limits = {
        "CRASHBOARD_MAX_CHUNK_BYTES": "4096",
        "CRASHBOARD_MAX_BUILD_BYTES": str(MAX_BUILD_BYTES),
    }
    with Server(tmp_path_factory.mktemp("cli") / "data", **new_database(), **limits) as server:
        server.symbols_token = server.run("token", "--scope", "symbols")
        yield server


@pytest.fixture(params=VERSIONS)
def cli(request, own_server, tmp_path):
    return SentryCli(request.param, own_server.url, own_server.symbols_token, tmp_path)


def compiled(folder, source="int play(int x) { return x + 1; }\n", target="aarch64-linux-android"):
    """Link a library with a new build id, from a source file beside its build folder."""
    build_id = uuid.uuid4().hex + "0badf00d"
    (folder / "out").mkdir(exist_ok=True)
    (folder / "player.c").write_text(source)
    flags = f"--target={target} -g -shared -nostdlib -fuse-ld=lld -Wl,--build-id=0x{build_id}"
    command = [needs.program("clang-16", "clang"), *flags.split(), "../player.c", "-olibplayer.so"]
    subprocess.run(command, cwd=folder / "out", check=True)
    return folder / "out/libplayer.so", build_id


def files_of(server, build_id):
    return server.api.get(f"builds/{build_id}/").json().get("files", [])


def test_a_library_and_a_dsym_name_the_frames_and_are_sent_once(cli, own_server):
    for build_id in (crashy.BUILD_ID, crashy.UUID, crashy.SIMULATOR_UUID):
        own_server.api.delete(f"builds/{build_id}/")
    paths = (crashy.STRIPPED, crashy.DEBUG, crashy.DSYM, crashy.FAT)

    assert "Found 5 debug information files" in cli.upload(*paths)

    assert len(files_of(own_server, crashy.BUILD_ID)) == len(files_of(own_server, crashy.UUID)) == 2
    site = own_server.new_project()
    for report in (crashy.tombstone(), crashy.lldb_backtrace(image_list=True)):
        (crash,) = site.upload(report)["crashes"]
        assert [frame["function"] for frame in crash["frames"]] == crashy.FUNCTIONS
    again = cli.upload("--log-level=debug", *paths)
    assert NOTHING_SENT in again
    assert "POST /api/0/projects/any-name/default/files/difs/assemble/" in again
    assert "POST /api/0/organizations" not in again


def test_a_breakpad_file_is_a_build(cli, own_server, tmp_path):
    build_id = uuid.uuid4().hex + "0badf00d"
    debug_id = uuid.UUID(bytes_le=bytes.fromhex(build_id[:32])).hex.upper()
    (tmp_path / "libplayer.so.sym").write_text(
        f"MODULE Linux arm64 {debug_id}0 libplayer.so\nINFO CODE_ID {build_id.upper()}\n"
        "FILE 0 /src/player.c\nFUNC 1000 20 0 play\n1000 20 7 0\n"
    )
    assert "arm64" in cli.upload("libplayer.so.sym")
    upload = Site(own_server, "default").upload(crashy.tombstone([0x1004], build_id))
    (frame,) = upload["crashes"][0]["frames"]
    assert (frame["function"], frame["line"]) == ("play", 7)


def test_gradle_uploads_a_mapping_under_the_uuid_that_it_chose(cli, own_server, tmp_path):
    (tmp_path / "mapping.txt").write_text(MAPPING)
    before = ("--url", own_server.url, "--header", f"sentry-trace:{'1' * 32}-{'2' * 16}")
    after = ("mapping.txt", "--org", "example", "--project", "default")
    pipeline = {"SENTRY_PIPELINE": "sentry-gradle-plugin/6.0.0"}

    for chosen in (uuid.uuid4(), uuid.uuid4()):  # The same bytes may ship under two.
        line = (*before, "upload-proguard", "--uuid", chosen, *after)
        cli.run(*line, **pipeline)
        assert len(files_of(own_server, chosen.hex)) == 1

    again = cli.run(*line, **pipeline)
    assert NOTHING_SENT in again or cli.version == OLD  # which sends without asking
    assert len(files_of(own_server, chosen.hex)) == 1
    (tmp_path / "mapping.txt").write_text(MAPPING.replace("play", "stop"))
    assert "UUID" in cli.run(*line, status=1)


def test_an_older_gradle_plugin_ties_its_mapping_to_a_release(own_server, tmp_path):
    cli = SentryCli(OLD, own_server.url, own_server.symbols_token, tmp_path)
    (tmp_path / "mapping.txt").write_text(MAPPING)
    release = ("--app-id", "com.example", "--version", "1.2.0", "--version-code", "42")
    assert "1 new mapping" in cli.run(
        "upload-proguard", "--uuid", uuid.uuid4(), "mapping.txt", *release
    )


def test_gradle_uploads_native_sources_that_are_read_by_a_frames_file(cli, own_server, tmp_path):
    source = "// Größe\nint play(int x) { return x + 1; }\n"
    library, build_id = compiled(tmp_path, source)

    assert "(libplayer.so; sources)" in cli.upload(library.parent, "--include-sources")

    assert NOTHING_SENT in cli.upload(library.parent, "--include-sources")
    symbols = subprocess.check_output([needs.program("llvm-nm-16", "llvm-nm"), library], text=True)
    pc = next(int(line.split()[0], 16) for line in symbols.splitlines() if line.endswith(" play"))
    upload = Site(own_server, "default").upload(crashy.tombstone([pc], build_id))
    (frame,) = upload["crashes"][0]["frames"]
    assert frame["source"]["lines"] == source.splitlines()


def test_gradles_java_sources_are_accepted_and_not_kept(cli, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/Player.java").write_text("class Player {}\n")
    cli.run("debug-files", "bundle-jvm", "--output=bundles", f"--debug-id={uuid.uuid4()}", "src")
    assert "only the sources of native builds" in cli.upload("--type=jvm", "bundles")


def test_unitys_line_mapping_is_accepted_and_not_kept(cli, own_server, tmp_path):
    source = "//<source_info:/game/Player.cs:12>\nint play(int x) { return x + 1; }\n"
    library, build_id = compiled(tmp_path, source)
    assert "does not read IL2CPP" in cli.upload("--il2cpp-mapping", "--include-sources", library)
    assert len(files_of(own_server, build_id)) == 1


def write_source_map(folder):
    (folder / "web").mkdir()
    (folder / "web/main.js").write_text("var a = 1;\n//# sourceMappingURL=main.js.map\n")
    source_map = {"version": 3, "sources": ["a.js"], "names": [], "mappings": "AAAA"}
    (folder / "web/main.js.map").write_text(json.dumps(source_map))


def test_a_react_native_build_passes(cli, tmp_path):
    write_source_map(tmp_path)
    line = "react-native gradle --bundle web/main.js --sourcemap web/main.js.map"
    assert NOTHING_SENT in cli.run(*line.split(), "--release", "com.example@1.2+42", "--dist", "42")
    cli.run("sourcemaps", "inject", "web")  # as Metro does, so that no release is needed
    assert NOTHING_SENT in cli.run(*line.split())


def test_a_flutter_build_passes(cli, own_server, tmp_path):
    library, build_id = compiled(tmp_path)
    write_source_map(tmp_path)
    (tmp_path / "names.json").write_text(json.dumps(["Player", "a1", "marker", build_id]))
    git = [needs.program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for step in ("init", "commit --allow-empty -m First", "remote add origin /nowhere"):
        subprocess.run([*git, *step.split()], cwd=tmp_path, env=cli.env, check=True)
    where, release = "--org example --project default", "player@1.2.0+42"
    lines = [
        f"debug-files upload {where} --include-sources --wait out",
        f"releases {where} new {release}",
        f"sourcemaps upload --release {release} --dist 42 --wait web --ext js --ext map {where}",
        f"releases {where} set-commits {release} --auto --ignore-missing",
        f"releases {where} finalize {release}",
        f"deploys new --release {release} --env production",
        f"dart-symbol-map upload {where} names.json {library}",
    ]
    if cli.version == OLD:
        lines.insert(2, f"releases {where} files {release} upload-sourcemaps web --ext js")

    printed = [cli.run(*line.split()) for line in lines]

    assert "does not read Dart symbol maps" in printed[-1]
    assert len(files_of(own_server, build_id)) == 1


@pytest.mark.parametrize("wait", [(), ("--wait",)])
def test_a_refused_file_gets_its_reason_and_the_others_are_stored(cli, own_server, tmp_path, wait):
    library, build_id = compiled(tmp_path)
    (tmp_path / "junk").write_bytes(b"no xz")
    objcopy = needs.program("llvm-objcopy-16", "llvm-objcopy")
    damage = ["--add-section", ".gnu_debugdata=junk", library, "out/libdamaged.so"]
    subprocess.run([objcopy, *damage], cwd=tmp_path, check=True)

    for _ in range(2):
        printed = cli.upload("out", *wait, status=1)
        assert "ERROR libdamaged.so" in printed
        assert "its .gnu_debugdata section cannot be read" in printed
    assert [file["name"] for file in files_of(own_server, build_id)] == ["libplayer.so"]


def test_a_file_that_is_too_large_is_refused_unsent(cli, tmp_path):
    library, _ = compiled(tmp_path, f"const char table[{MAX_BUILD_BYTES}] = {{1}};\n")
    printed = cli.upload("--log-level=debug", library, status=1)
    assert f"CRASHBOARD_MAX_BUILD_BYTES ({MAX_BUILD_BYTES:,})" in printed
    assert "POST /api/0/organizations" not in printed


def test_what_else_lies_in_a_build_folder_does_not_fail_the_build(cli, tmp_path):
    source = f"int play_{uuid.uuid4().hex}(void) {{ return 1; }}\n"
    compiled(tmp_path, source, target="powerpc64le-linux-gnu")
    (tmp_path / "empty.c").touch()
    clang, linker = needs.program("clang-16", "clang"), needs.program("ld64.lld-16", "ld64.lld")
    steps = [
        f"{clang} --target=aarch64-linux-android -g -c player.c -o out/player.o",
        f"{clang} --target=arm64-apple-ios14 -c empty.c",
        f"{linker} -dylib -arch arm64 -platform_version ios 14 14 empty.o -o {cli.version}",
        f"{needs.program('dsymutil-16', 'dsymutil')} {cli.version} -o out/Stub.dSYM",
    ]
    for step in steps:
        subprocess.run(step.split(), cwd=tmp_path, check=True)

    printed = cli.upload("out")

    assert printed.count("not kept") == 3
    for reason in ("Built for a processor other than", "An object file", "It holds no code"):
        assert reason in printed


def test_a_long_list_of_commits_is_taken_whole(own_server):
    route = f"{own_server.url}/api/0/organizations/any/releases/player@1.2.0+42/"
    response = own_server.api.put(route, json={"commits": [{"message": "x" * 4_000_000}]})
    assert response.json()["version"] == "player@1.2.0+42"
    assert "Connection" not in response.headers


def test_wrong_settings_are_named(cli, own_server):
    assert "project:write" in cli.run("info")
    assert "unknown or was revoked" in cli.upload(crashy.DEBUG, status=1, SENTRY_AUTH_TOKEN="cb_no")
    assert "Project not found" in cli.upload(crashy.DEBUG, status=1, SENTRY_PROJECT="misspelt")
