"""Telling binaries from other files by their first bytes."""

ELF_MAGIC = b"\x7fELF"
MACHO_MAGICS = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
FAT_MAGICS = (b"\xca\xfe\xba\xbe", b"\xca\xfe\xba\xbf")
#: Java class files share the fat magic. Their version, 45 or more, sits where the slice count does.
FIRST_JAVA_VERSION = 45


def is_build(head: bytes, name: str = "") -> bool:
    """Tell whether a file that starts with `head`, of 8 bytes or more, is ELF or Mach-O."""
    if head.startswith(FAT_MAGICS):
        return 0 < int.from_bytes(head[4:8]) < FIRST_JAVA_VERSION and not name.endswith(".class")
    return head.startswith((ELF_MAGIC, *MACHO_MAGICS))


#: Files that people take for builds, by how they start.
LOOKALIKES = {
    b"!<arch>\n": "A static library. Upload the app or shared library that it was linked into.",
    b"dyld_v1": "A dyld shared cache. Upload the libraries under Xcode's iOS DeviceSupport folder.",
    b"version https://git-lfs": "A Git LFS pointer, not the file itself. Run `git lfs pull`.",
    b"MODULE ": "A Breakpad symbol file. Upload the binary that it was made from.",
    b"MZ": "A Windows binary. Only ELF and Mach-O files are read.",
    b"7z\xbc\xaf": "A 7-Zip archive. Pack it as zip or tar.",
    b"Rar!": "A RAR archive. Pack it as zip or tar.",
    b"\x28\xb5\x2f\xfd": "Compressed with zstd. Use gzip, xz or bzip2.",
}
NOT_A_BUILD = "Not an ELF or Mach-O binary, nor a zip or tar archive."
EMPTY = "The file is empty."
#: Reasons that hold for most of an app's files, and point to no mistake.
UNREMARKABLE = (NOT_A_BUILD, EMPTY)
NO_BUILDS = "It holds no ELF or Mach-O binary."


def why_not(head: bytes) -> str:
    """Say why a file that starts with `head` is of no use."""
    if not head:
        return EMPTY
    return next((why for magic, why in LOOKALIKES.items() if head.startswith(magic)), NOT_A_BUILD)
