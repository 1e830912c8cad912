"""Build ids in their two lengths.

A GNU build id has any length, most often 20 bytes. Breakpad's debug id keeps 16 of them, so some
symbol files and some crashes know only this *short id*. A UUID is its own short id.
"""

from collections.abc import Iterable
from typing import TypeVar

from symbols.binaries.contents import FileKind

SHORT_LENGTH = 32

File = TypeVar("File")


def short_id(build_id: str) -> str:
    return build_id[:SHORT_LENGTH].ljust(SHORT_LENGTH, "0")


def may_be_short(build_id: str, kind: str) -> bool:
    """Tell whether a file's build may have a longer id than the file knows."""
    return kind == FileKind.BREAKPAD and len(build_id) == SHORT_LENGTH


def files_of(wanted: str, files: Iterable[tuple[str, str, File]]) -> list[File]:
    """Pick a build's files from (build id, kind, file) of all files that share its short id.

    A short id, in the crash or in a file, counts only while no two whole ids begin with it.
    """
    whole: dict[str, list[File]] = {}
    short: list[File] = []
    for build_id, kind, file in files:
        if may_be_short(build_id, kind):
            short.append(file)
        else:
            whole.setdefault(build_id, []).append(file)
    if len(wanted) == SHORT_LENGTH and wanted not in whole:
        if len(whole) > 1:
            return []
        wanted = next(iter(whole), wanted)
    own = whole.pop(wanted, [])
    return own if whole else own + short


def distinct(build_ids: Iterable[str]) -> list[str]:
    """Leave out each id that is only the short form of another."""
    listed = list(build_ids)
    shortened = {short_id(each) for each in listed if len(each) != SHORT_LENGTH}
    return [each for each in listed if each not in shortened]


def same_build(wanted: str, build_ids: Iterable[str]) -> str | None:
    """Pick the id that is the wanted one, or else its only longer or shorter form."""
    sharing = [each for each in build_ids if short_id(each) == short_id(wanted)]
    if wanted in sharing:
        return wanted
    if len(sharing) == 1 and SHORT_LENGTH in (len(wanted), len(sharing[0])):
        return sharing[0]
    return None
