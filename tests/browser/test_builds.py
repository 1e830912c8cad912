from playwright.sync_api import expect

from tests.browser.dropping import drop
from tests.support import crashy, java_app
from tests.support.builds import zipped
from tests.support.servers import eventually


def delete_build(page, query):
    page.goto("/builds/")
    page.get_by_label("Search builds").fill(query)
    page.wait_for_url(f"**/builds/?q={query}")
    page.get_by_label("More for").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("main")).to_contain_text("is deleted")


def test_a_missing_build_is_uploaded_downloaded_and_deleted(page, site, tmp_path):
    site.upload(crashy.tombstone(build_id=crashy.OTHER_ID))
    page.goto(f"{site.url}missing-builds/")
    expect(page.get_by_role("list", name="Missing builds")).to_contain_text(crashy.OTHER_ID)

    archive = tmp_path / "symbols.zip"
    archive.write_bytes(zipped({"libcrashy.so": crashy.OTHER, "libold.a": b"!<arch>\n"}))
    page.get_by_label("App version").fill("7.1")
    page.get_by_label("Commit", exact=True).fill("9FCEB02D0A ")
    page.locator("[type=file]").set_input_files(archive)
    expect(page.locator("#transfers")).to_contain_text("1 stored")
    expect(page.get_by_text("A static library")).to_be_visible()
    expect(page.get_by_role("heading", name="No app library is missing")).to_be_visible()

    page.goto(f"/builds/?q={crashy.OTHER_ID}")
    expect(page.get_by_label("Stored builds")).to_contain_text("7.1")
    expect(page.get_by_role("link", name="9fceb02")).to_be_visible()
    page.get_by_label("More for").click()
    with page.expect_download() as download:
        page.get_by_label("Download libcrashy.so").click()
    assert download.value.path().read_bytes() == crashy.OTHER.read_bytes()
    delete_build(page, crashy.OTHER_ID)


def test_a_dropped_dsym_folder_sends_its_binary_alone(page):
    page.goto("/builds/")
    drop(page, crashy.BINARIES / "ios-x86_64/libcrashy.dylib.dSYM")
    expect(page.get_by_label("Stored builds")).to_contain_text(crashy.SIMULATOR_UUID)
    expect(page.locator("#transfers > li")).to_have_count(1)
    delete_build(page, crashy.SIMULATOR_UUID)


def test_a_slow_upload_shows_progress_and_can_be_cancelled(page, tmp_path):
    (tmp_path / "large.so").write_bytes(bytes(8 * 1024 * 1024))
    (tmp_path / "notes.txt").write_text("hello")
    page.goto("/builds/")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    devtools.send(
        "Network.emulateNetworkConditions",
        {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 100_000},
    )
    page.locator("[type=file]").set_input_files([tmp_path / "large.so", tmp_path / "notes.txt"])
    large, notes = (page.locator("#transfers > li").nth(index) for index in (0, 1))
    expect(large).to_contain_text("of 8.0 MB")
    large.get_by_role("button", name="Cancel").click()
    expect(large).to_contain_text("Cancelled")
    expect(notes).to_contain_text("Not an ELF or Mach-O binary")
    page.reload()
    expect(page.get_by_role("main")).not_to_contain_text("large.so")


def test_a_dropped_folder_sends_its_symbol_files_and_mappings(page, tmp_path):
    (tmp_path / "out").mkdir()
    symbols = crashy.symbol_file(without=b"INFO").replace(b"57638647", b"77777777")
    (tmp_path / "out" / "libink.sym").write_bytes(symbols.replace(b"libcrashy", b"libink"))
    (tmp_path / "out" / f"{'8' * 32}.txt").write_bytes(java_app.MAPPING.read_bytes())
    (tmp_path / "out" / "seeds.txt").write_text("com.example.MainActivity\n")
    page.goto("/builds/")
    drop(page, tmp_path / "out")
    rows = page.get_by_label("Stored builds").get_by_role("listitem")
    expect(rows.filter(has_text="8" * 32)).to_contain_text("Java and Kotlin names")
    for badge in ("Breakpad", "Unwind data"):
        expect(rows.filter(has_text="libink.so")).to_contain_text(badge)
    expect(page.locator("#transfers > li")).to_have_count(2)
    delete_build(page, "8" * 32)
    delete_build(page, "libink")


def test_a_mistyped_version_is_taken_off_and_its_crash_follows(page, site):
    for version in ("71.0", "7.10"):
        site.upload_build(crashy.PATCHED, app_version=version)
    (crash,) = site.upload(crashy.tombstone(build_id=crashy.PATCHED_ID))["crashes"]
    page.goto(crash["url"])
    expect(page.locator("#app-version")).to_contain_text("7.10 or 71.0")

    page.goto(f"/builds/?q={crashy.PATCHED_ID}")
    page.get_by_label("More for").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Take off version 71.0").click()
    expect(page.get_by_role("main")).to_contain_text("71.0 is taken off 1 build")
    eventually(lambda: site.api.get(f"crashes/{crash['id']}/").json()["app_version"] == "7.10")
    delete_build(page, crashy.PATCHED_ID)
