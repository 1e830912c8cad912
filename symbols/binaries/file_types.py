"""Telling binaries, symbol files and mappings from other files by their first bytes."""

import re
from codecs import BOM_UTF8, BOM_UTF16_LE

HEAD_BYTES = 512
ELF_MAGIC = b"\x7fELF"
MACHO_MAGICS = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
FAT_MAGICS = (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
SOURCE_BUNDLE_MAGIC = b"SYSB"
#: Java class files share the fat magic. Their version, 45 or more, sits where the slice count does.
FIRST_JAVA_VERSION = 45
# MODULE Linux arm64 576386473CFCDED1BE192E77B57478490 libcrashy.so
BREAKPAD_START = re.compile(rb"MODULE \S+ \S+ [0-9A-Fa-f]{32}")
# "# compiler: R8", or after any other comments "com.example.Player -> a.b:"
# A class name has no control bytes, unlike the header of a zip that holds a mapping uncompressed.
MAPPING_START = re.compile(
    rb"(?:\s*+#[^\n]*+)*?\s*+(?:# compiler: [RDL]8\b|[^\x00-\x20#][^\x00-\x20]*+ -> \S+:\r?\n)"
)
# proguard/5b46fdc1-9f1c-5f0e-8d5b-0c1d2e3f4a5b.txt, with or without the dashes
UUID = re.compile(r"(?<![0-9a-f])[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}(?![0-9a-f])")


def is_build(head: bytes, name: str = "") -> bool:
    """Tell whether a file that starts with `head`, of HEAD_BYTES, is of a kind that is stored."""
    return is_binary(head, name) or is_breakpad(head) or is_mapping(head) or is_source_bundle(head)


def is_source_bundle(head: bytes) -> bool:
    # A version of four bytes follows, which no text has.
    return head.startswith(SOURCE_BUNDLE_MAGIC) and head[5:8] == bytes(3)


def is_breakpad(head: bytes) -> bool:
    return bool(BREAKPAD_START.match(head.removeprefix(BOM_UTF8)))


def is_mapping(head: bytes) -> bool:
    return bool(MAPPING_START.match(head.removeprefix(BOM_UTF8)))


def mapping_uuid(path: str) -> str | None:
    """Return the UUID in a file's own name, as a build id."""
    found = UUID.search(path.rpartition("/")[2].lower())
    return found[0].replace("-", "") if found else None


def is_binary(head: bytes, name: str = "") -> bool:
    """Tell whether a file is ELF or Mach-O."""
    if head.startswith(FAT_MAGICS):
        return 0 < int.from_bytes(head[4:8]) < FIRST_JAVA_VERSION and not name.endswith(".class")
    return head.startswith((ELF_MAGIC, *MACHO_MAGICS))


#: Files that people take for builds, by how they start.
LOOKALIKES = {
    b"!<arch>\n": "A static library. Upload the app or shared library that it was linked into.",
    b"dyld_v1": "A dyld shared cache. Upload the libraries under Xcode's iOS DeviceSupport folder.",
    b"version https://git-lfs": "A Git LFS pointer, not the file itself. Run `git lfs pull`.",
    b"MODULE ": "A Breakpad symbol file whose first line is damaged.",
    BOM_UTF16_LE + "MODULE ".encode("utf-16-le"): "A symbol file in UTF-16. Save it as UTF-8.",
    BOM_UTF16_LE + "# compiler:".encode("utf-16-le"): "A mapping in UTF-16. Save it as UTF-8.",
    b"MZ": "A Windows binary. Only ELF and Mach-O files are read.",
    b"7z\xbc\xaf": "A 7-Zip archive. Pack it as zip or tar.",
    b"Rar!": "A RAR archive. Pack it as zip or tar.",
    b"\x28\xb5\x2f\xfd": "Compressed with zstd. Use gzip, xz or bzip2.",
}
NOT_A_BUILD = "Not an ELF or Mach-O binary, a symbol file or a mapping, nor a zip or tar archive."
UNNAMED_MAPPING = (
    "An R8 or ProGuard mapping, but its name has no UUID to tie it to crashes. Name it UUID.txt, "
    "after the app's io.sentry.proguard-uuid."
)
EMPTY = "The file is empty."
#: Reasons that hold for most of an app's files, and point to no mistake.
UNREMARKABLE = (NOT_A_BUILD, EMPTY)
NO_BUILDS = "It holds no ELF or Mach-O binary, Breakpad symbol file or R8 mapping."


def why_not(head: bytes) -> str:
    """Say why a file that starts with `head` is of no use."""
    if not head:
        return EMPTY
    return next((why for magic, why in LOOKALIKES.items() if head.startswith(magic)), NOT_A_BUILD)
