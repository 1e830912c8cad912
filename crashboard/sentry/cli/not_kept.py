"""What sentry-cli uploads that Crashboard has no use for.

A refusal would fail the app's build over a file that is nobody's mistake, so these are accepted.
"""

from symbols.binaries.source_bundles import NOT_NATIVE

#: Files by how they start. Their names say nothing: an IL2CPP mapping has that of its library.
KINDS = {
    b"[": "Dart symbol maps",
    b"{": "IL2CPP line mappings",
    b"MZ": "Windows and .NET binaries",
    b"Microsoft C/C++ MSF": "PDB files",
    b"BSJB": "PDB files",
    b"\0asm": "WebAssembly modules",
    b"BCSymbolMap Version": "bitcode symbol maps",
    b"<?xml": "bitcode UUID maps",
}
#: How the indexer's reason starts for a sound file that it does not want: a watch app's binary,
#: the dSYM of a framework's empty stub, an object file in a build folder, or Java sources.
HARMLESS_REFUSALS = ("Built for a ", "It holds no code, ", "An object file ", NOT_NATIVE)


def reason_for(head: bytes) -> str | None:
    """Say why a file that starts with `head` is not kept, or return None if it may be."""
    for magic, kind in KINDS.items():
        if head.lstrip().startswith(magic):
            return f"Crashboard does not read {kind}."
    return None
