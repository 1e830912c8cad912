import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from symbols.binaries import archives, local_files
from symbols.binaries.contents import RefusalError
from symbols.binaries.file_types import is_build
from symbols.binaries.limits import BuildLimits
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import crashy
from tests.support.builds import content, tarred, zipped

SO, DYLIB, DSYM = crashy.STRIPPED, crashy.DYLIB, crashy.DSYM_FILE
IN_DSYM = "libcrashy.dylib.dSYM/Contents/Resources/DWARF/libcrashy.dylib"
AAR = zipped(
    {
        "classes.jar": zipped({"A.class": b"\xca\xfe\xba\xbe\0\0\0\x3d"}),
        "jni/arm64-v8a/libcrashy.so": SO,
    }
)
PACKAGES = {
    "app.apk": (zipped({"lib/arm64-v8a/libcrashy.so": SO}, zipfile.ZIP_STORED), [SO]),
    "app.aab": (
        zipped({
            "base/lib/arm64-v8a/libcrashy.so": SO,
            "BUNDLE-METADATA/com.android.tools.build.debugsymbols/arm64-v8a/libcrashy.so.dbg": crashy.DEBUG,
        }),
        [SO, crashy.DEBUG],
    ),
    "lib.aar": (AAR, [SO]),
    "native-debug-symbols.zip": (zipped({"arm64-v8a/libcrashy.so.sym": crashy.DEBUG}), [crashy.DEBUG]),
    "dSYM.zip": (zipped({IN_DSYM: DSYM, "__MACOSX/._libcrashy.dylib": b"\0\5\x16\7"}), [DSYM]),
    "App.xcarchive.zip": (
        zipped({"A.xcarchive/Products/Applications/A.app/A": DYLIB, f"A.xcarchive/dSYMs/{IN_DSYM}": DSYM}),
        [DYLIB, DSYM],
    ),
    "App.ipa": (
        zipped({"Payload/A.app/Frameworks/Crashy.framework/Crashy": crashy.FAT}),
        [crashy.BINARIES / "ios-x86_64/libcrashy.dylib", DYLIB],
    ),
    "nested.zip": (zipped({"lib.aar": AAR, "dSYM.zip": zipped({IN_DSYM: DSYM})}), [SO, DSYM]),
    "libs.tar": (tarred({"./libcrashy.so": SO}), [SO]),
    "libs.tar.gz": (tarred({"libcrashy.so": SO, "lib.aar": AAR}, "gz"), [SO, SO]),
    "libs.tar.xz": (tarred({"libcrashy.so": SO}, "xz"), [SO]),
    "libs.tar.bz2": (tarred({"libcrashy.so": SO}, "bz2"), [SO]),
    "libcrashy.so.gz": (gzip.compress(content(SO)), [SO]),
    "libcrashy.so.xz": (lzma.compress(content(SO)), [SO]),
    "libcrashy.so.bz2": (bz2.compress(content(SO)), [SO]),
}  # fmt: skip


@pytest.fixture
def written(tmp_path):
    def write(data, name="upload"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content(data))
        return path

    return write


@pytest.fixture
def unpack(tmp_path, written):
    """Return the binaries as (name, bytes), and the reasons by name."""

    def unpack(data, name="", **limits):
        (tmp_path / "out").mkdir(exist_ok=True)
        entries = list(
            archives.unpack(written(data), name, tmp_path / "out", BuildLimits(**limits))
        )
        found = [(e.name, e.path.read_bytes()) for e in entries if isinstance(e, archives.Found)]
        return found, dict(e for e in entries if isinstance(e, archives.Skipped))

    return unpack


@pytest.mark.parametrize("name", PACKAGES)
def test_every_kind_of_package_gives_up_its_binaries(unpack, written, name):
    data, binaries = PACKAGES[name]
    found, _ = unpack(data, name)
    assert sorted(data for _, data in found) == sorted(map(content, binaries))
    assert local_files.holds_builds(written(data))


def test_names_lead_through_the_archives(unpack):
    found, skipped = unpack(zipped({"out/lib.aar": AAR}), "all.zip")
    assert [name for name, _ in found] == ["all.zip/out/lib.aar/jni/arm64-v8a/libcrashy.so"]
    assert list(skipped) == ["all.zip/out/lib.aar/classes.jar/A.class"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"!<arch>\n", "static library"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"dyld_v1  arm64e", "DeviceSupport"),
        (b"\x28\xb5\x2f\xfd", "zstd"),
        (AAR[:-30], "truncated or damaged"),
        (content(crashy.FAT)[:20_000], "truncated or damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_useless_member_is_skipped_with_its_reason(unpack, data, reason):
    found, skipped = unpack(zipped({"bad": data, "libcrashy.so": SO}))
    assert [name for name, _ in found] == ["libcrashy.so"]
    assert reason in skipped["bad"]


def test_an_encrypted_member_is_skipped(unpack):
    data = bytearray(zipped({"libcrashy.so": SO}))
    data[data.rindex(b"PK\x01\x02") + 8] |= 1
    assert "Encrypted" in unpack(bytes(data))[1]["libcrashy.so"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("path", ["../x.so", "lib/../../x.so", "/tmp/x.so", "..\\x.so", "C:\\x.so"])
def test_a_path_that_leaves_its_folder_refuses_the_upload_at_any_depth(unpack, pack, path):
    with pytest.raises(RefusalError, match="leaves its folder"):
        unpack(zipped({"good.so": SO, "inner": pack({path: SO})}))


def test_links_are_not_followed(unpack):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        link = tarfile.TarInfo("libcrashy.so")
        link.type, link.linkname = tarfile.SYMTYPE, str(SO)
        archive.addfile(link)
    assert unpack(packed.getvalue()) == ([], {})


@pytest.mark.parametrize(
    "pack",
    [
        lambda data: zipped({"a": data}),
        lambda data: tarred({"a": data}, "gz"),
        lambda data: zipped({"a.zip": zipped({"a": data})}),
        lambda data: zipped({f"{n}.so": data[:40_000] for n in range(3)}),
        gzip.compress,
    ],
)
def test_expansion_past_the_limit_is_refused(unpack, pack):
    with pytest.raises(RefusalError, match=r"CRASHBOARD_MAX_UNPACKED_BYTES \(100,000\)"):
        unpack(pack(b"\x7fELF" + bytes(200_000)), unpacked_bytes=100_000)


def test_too_many_members_and_endless_nesting_are_refused(unpack):
    with pytest.raises(RefusalError, match="CRASHBOARD_MAX_ARCHIVE_MEMBERS"):
        unpack(zipped({str(number): b"" for number in range(11)}), archive_members=10)
    data = content(SO)
    for _ in range(20):
        data = gzip.compress(data)
    with pytest.raises(RefusalError, match="nested more than"):
        unpack(data)


@pytest.mark.parametrize("name", ["app.aab", "libs.tar.gz", "libs.tar.xz", "libcrashy.so.gz"])
def test_a_cut_or_altered_archive_is_refused(unpack, name):
    data = PACKAGES[name][0]
    altered = data[:300] + bytes(byte ^ 0xFF for byte in data[300:304]) + data[304:]
    for damaged in (data[:40], data[: len(data) // 2], data[:-3], altered):
        with pytest.raises(RefusalError, match="truncated or damaged"):
            unpack(damaged)


def test_a_tar_cut_between_members_is_refused(unpack):
    data = tarred({"a.so": SO, "b.so": SO})
    with pytest.raises(RefusalError, match="truncated or damaged"):
        unpack(data[: data.index(b"b.so")])


def test_a_java_class_is_no_fat_binary():
    assert is_build(content(crashy.FAT)[:8])
    assert not is_build(b"\xca\xfe\xba\xbe\0\0\0\x3d")


def test_crash_files_are_told_from_builds(written):
    report = crashy.tombstone().encode()
    bugreport = zipped({"main_entry.txt": b"x", "FS/data/tombstones/tombstone_00": report})
    for data in (report, gzip.compress(report), bugreport, bugreport[:-9], b""):
        assert not local_files.holds_builds(written(data))
    assert local_files.holds_builds(SO)
    assert local_files.holds_builds(written(zipped({"classes.dex": b"dex"}), "no-native-code.apk"))


def test_a_device_support_folder_is_read_in_place(written, tmp_path):
    written(DYLIB, "iPhone16,1 26.4 (23E254)/Symbols/usr/lib/libcrashy.dylib")
    written(b"<plist/>", "iPhone16,1 26.4 (23E254)/Info.plist")
    cut = written(content(SO)[:999], "iPhone16,1 26.4 (23E254)/cut.so")
    with FolderCatalog([tmp_path]) as catalog:
        assert catalog.build_ids("name:libcrashy.dylib") == [crashy.UUID]
        assert catalog.image(crashy.UUID).locate(0x4094).names == ("crashy_invoke",)
    assert [entry["name"] for entry in catalog.skipped] == [str(cut)]


def test_a_named_path_with_no_build_is_reported(written, tmp_path):
    paths = [written(b"text", "a/notes.txt"), tmp_path / "a", tmp_path / "absent.so"]
    with FolderCatalog(paths) as catalog:
        assert [entry["name"] for entry in catalog.skipped] == list(map(str, paths))
    assert "No such file" in catalog.skipped[2]["reason"]
