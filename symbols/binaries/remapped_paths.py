"""The paths of a build whose compilation directory is relative, as `-ffile-prefix-map` makes it.

With ROOT mapped to ".", the directory "./build" and the file "./src/a.c" both count from ROOT,
while "../src/a.c" counts from the directory. symbolic joins them all, and repeats the directory
where DWARF gives it as a file's folder too.
"""

import posixpath

from symbols.binaries import file_table, source_paths
from symbols.binaries.file_table import FileRecord

COMPILED_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".m", ".mm", ".swift")


def corrected_table(table: bytes) -> bytes:
    """Return a line table whose paths all count from the same folder."""
    files = file_table.files_in(memoryview(table))
    changes = {old: new for old, new in corrections(files).items() if old != new}
    return file_table.without_parts(table, changes) if changes else table


def corrections(files: list[FileRecord]) -> dict[FileRecord, FileRecord]:
    """Map each of a build's files to its record without a repeated or needless directory."""
    # "./a.h" may also lie beside "a.c". But a compiled file is seldom named so by hand.
    root_relative = set()  # the directories whose files were named from ROOT
    for file in map(_without_repeat, files):
        if file.name.endswith(COMPILED_SUFFIXES) and _may_be_remapped(file):
            root_relative.add(file.compilation_directory)
    return {file: _corrected(file, root_relative) for file in files}


def _corrected(file: FileRecord, root_relative: set[str]) -> FileRecord:
    directory = file.compilation_directory
    if not directory or source_paths.is_absolute(directory):
        return file
    file = _without_repeat(file)
    is_from_root = directory in root_relative or _spelling(file).startswith(f"{directory}/")
    if is_from_root and _may_be_remapped(file):
        return file._replace(compilation_directory="")
    return file


def _without_repeat(file: FileRecord) -> FileRecord:
    return file._replace(folder="") if file.folder == file.compilation_directory else file


def _may_be_remapped(file: FileRecord) -> bool:
    path = _spelling(file)
    return path.startswith("./") and not source_paths.normalise(path).startswith("../")


def _spelling(file: FileRecord) -> str:
    """Return the path as the compiler was given it."""
    return posixpath.join(file.folder, file.name)
