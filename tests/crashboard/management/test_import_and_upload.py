"""`import` and `upload` take the same files, and say the same about them."""

import shutil
import zipfile

import pytest
from django.core.management import CommandError, call_command

from tests.ingest.formats.samples import ANR
from tests.support import crashy, java_app
from tests.support.crashes import tombstone
from tests.support.servers import Installation, Server, Site, free_port


@pytest.fixture(scope="module")
def own_server(tmp_path_factory, new_database):
    with Server(tmp_path_factory.mktemp("loading") / "data", **new_database()) as running:
        yield running


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "a-crash.txt").write_text(crashy.tombstone())
    (folder / "notes.txt").write_text("No crash.")
    with zipfile.ZipFile(folder / "app.apk", "w") as apk:
        apk.write(crashy.UNSTRIPPED, "lib/arm64-v8a/libcrashy.so")
    shutil.copytree(crashy.DSYM, folder / crashy.DSYM.name)
    return folder


def check_loads(shell, *command):
    first, second = shell.attempt(*command), shell.attempt(*command)
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert "Loaded 1 crash and 2 builds; 0 files already there." in first.stdout
    assert [line.split(": ")[0].rsplit("/")[-1] for line in first.stderr.splitlines()] == [
        "notes.txt"
    ]
    assert "Loaded 0 crashes and 0 builds; 3 files already there." in second.stdout


def test_import(tmp_path, folder):
    shell = Installation(tmp_path / "data")
    check_loads(shell, "import", folder)
    assert "crashy::" in shell.python("print(Issue.objects.get().title)")
    refused = shell.attempt("import", folder / "notes.txt")
    assert (refused.returncode, "No native crash" in refused.stderr) == (1, True)


def test_an_unpacked_bugreports_anr_is_imported_only_by_name(tmp_path):
    trace = tmp_path / "bugreport/FS/data/anr/anr_1"
    trace.parent.mkdir(parents=True)
    trace.write_text(ANR)
    shell = Installation(tmp_path / "data")
    shell.copy_migrated_database()
    refused = shell.attempt("import", tmp_path / "bugreport")
    assert (refused.returncode, "those of every app" in refused.stderr) == (1, True)
    assert "Loaded 1 crash" in shell.run("import", trace)


def test_upload(tmp_path, folder, own_server):
    token = own_server.run(
        "token", "--scope", "upload", "--scope", "symbols", "--project", "default"
    )
    shell = Installation(tmp_path / "ci", CRASHBOARD_TOKEN=token)
    check_loads(shell, "upload", "--url", own_server.url, "--app-version", "3.1", folder)
    (issue,) = Site(own_server, "default").issues(q="app_version:3.1")
    assert "crashy::" in issue["title"]


def test_upload_gives_a_stored_build_its_commit(tmp_path, own_server):
    token = own_server.run("token", "--scope", "symbols")
    shell = Installation(tmp_path, CRASHBOARD_TOKEN=token)
    command = ("upload", "--url", own_server.url, crashy.PATCHED)
    shell.run(*command)
    assert "1 build; 0 files already" in shell.run(*command, "--commit", "9FCEB02D0A")
    assert "0 builds; 1 file already" in shell.run(*command, "--commit", "9fceb02")
    assert "with the commit 9fceb02d0a before" in shell.run(*command, "--commit", "1234567")


def test_upload_names_what_is_wrong(tmp_path, own_server):
    (tmp_path / "crash.txt").write_text(tombstone("decode"))

    def complaint(token, url=own_server.url):
        shell = Installation(tmp_path, CRASHBOARD_TOKEN=token)
        result = shell.attempt("upload", "--url", url, "crash.txt")
        assert result.returncode == 1
        return result.stderr

    assert "Set CRASHBOARD_TOKEN" in complaint("")
    assert "unknown or was revoked" in complaint("cb_wrong")
    assert "scope upload" in complaint(own_server.run("token", "--scope", "read"))
    assert "Cannot reach" in complaint("cb_x", f"http://127.0.0.1:{free_port()}")


def test_only_a_real_bundle_is_passed_over(tmp_path, project):
    for folder in ("com.example.app", "Notes.app"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "tombstone_00").write_text(tombstone(folder.replace(".", "_")))
    (tmp_path / "Notes.app" / "Info.plist").write_text("<plist/>")
    call_command("import", "--project", project.slug, tmp_path)
    assert [issue.title for issue in project.issues.all()] == ["com_example_app"]


def test_upload_names_a_malformed_address(tmp_path, monkeypatch):
    monkeypatch.setenv("CRASHBOARD_TOKEN", "cb_x")
    with pytest.raises(CommandError, match="--url must look like"):
        call_command("upload", "--url", "http://127.0.0.1:PORT", tmp_path)


def test_upload_keeps_ordinary_text_in_fields_and_file_names(tmp_path, own_server):
    text = "山田\u3000\U0001f469\u200d\U0001f4bb\U0001fae9"
    (tmp_path / f"{text}.txt").write_text(tombstone("decode"))
    site = own_server.new_project()
    shell = Installation(tmp_path, CRASHBOARD_TOKEN=own_server.run("token", "--scope", "upload"))
    fields = ("--project", site.slug, "--tag", f"name:{text}", "--tag", "user:")
    shell.run("upload", "--url", own_server.url, *fields, f"{text}.txt")
    (upload,) = site.api.get(f"projects/{site.slug}/uploads/").json()["results"]
    assert upload["name"] == f"{text}.txt"
    assert len(site.issues(q=f'tag:"name:{text}"')) == 1


@pytest.mark.parametrize("command", ["import", "upload"])
def test_symbol_files_and_mappings(project, own_server, command, monkeypatch, capsys):
    options = ["--project", project.slug]
    if command == "upload":
        monkeypatch.setenv("CRASHBOARD_TOKEN", own_server.run("token", "--scope", "symbols"))
        options = ["--url", own_server.url]

    def load(uuid):
        files = [str(crashy.SYMBOL_FILE), str(java_app.MAPPING)]
        call_command(command, *options, "--mapping-uuid", uuid, *files)
        return capsys.readouterr().out

    assert "and 2 builds; 0 files" in load(java_app.UUID)
    assert "and 0 builds; 2 files" in load(java_app.UUID)
    assert "and 1 build; 1 file" in load("7" * 32)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([java_app.MAPPING], "--mapping-uuid"),
        (["--mapping-uuid", java_app.UUID, crashy.SYMBOL_FILE], "needs one R8 mapping"),
    ],
)
def test_a_mapping_and_its_uuid_need_each_other(project, capsys, arguments, complaint):
    with pytest.raises(CommandError) as error:
        call_command("import", "--project", project.slug, *map(str, arguments))
    assert complaint in f"{error.value} {capsys.readouterr().err}"


def test_upload_sends_sources_once(tmp_path, own_server):
    shutil.copy(crashy.BINARIES / "crashy.cpp", tmp_path)
    shell = Installation(tmp_path, CRASHBOARD_TOKEN=own_server.run("token", "--scope", "symbols"))
    command = (
        "upload",
        "--url",
        own_server.url,
        crashy.DSYM,
        "--sources=.",
        "--source-prefix=/src",
    )
    assert "Loaded 1 source file; 0 already there." in shell.run(*command)
    assert "Loaded 0 source files; 1 already there." in shell.run(*command)
    assert own_server.api.get(f"builds/{crashy.UUID}/").json()["has_sources"]
