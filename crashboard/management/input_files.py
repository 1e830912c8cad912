"""Finding the crash reports and builds under the paths that `import` and `upload` are given."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from uuid import UUID

from django.core.management import CommandError

from symbols.base.text import escaped
from symbols.base.units import MB
from symbols.binaries.local_files import holds_builds, is_mapping

#: Folders of code, whose other files (plists, images, headers) are no crash reports.
BUNDLES = (".dsym", ".framework", ".xcarchive", ".xcframework", "devicesupport")


def chunks_of(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, MB), b"")


def files_under(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise CommandError(escaped(f"{path}: No such file or folder."))
    if not path.is_dir():
        yield path
    for parent, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(Path.is_file, files)


def mapping_names(files: list[Path], uuid: UUID | None) -> dict[Path, str]:
    """Return the name to send the mapping under, since that is what carries its UUID."""
    if not uuid:
        return {}
    mappings = [file for file in files if os.access(file, os.R_OK) and is_mapping(file)]
    if len(mappings) != 1:
        raise CommandError(f"--mapping-uuid needs one R8 mapping, but found {len(mappings)}.")
    return {mappings[0]: f"{uuid}.txt"}


def is_file_of_builds(file: Path) -> bool:
    try:
        return file.is_file() and holds_builds(file)
    except OSError:
        return False  # Loading it as a report will name the cause.


def may_be_report(file: Path, named: set[Path]) -> bool:
    return file in named or not any(map(_is_bundle, file.absolute().parents))


def _is_bundle(folder: Path) -> bool:
    name = folder.name.lower()
    if name.endswith(".app"):  # So does many an Android package, such as com.example.app.
        return (folder / "Info.plist").exists() or (folder / "Contents").exists()
    return name.endswith(BUNDLES)
