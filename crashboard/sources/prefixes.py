"""Checking the prefixes that people give, and writing them one to a line."""

import re
from collections.abc import Iterable

from django.core.exceptions import ValidationError

from crashboard.upstream.repository_paths import ANY_FOLDER, RELATIVE, Prefix
from symbols.binaries.source_paths import normalise

MAX_PREFIXES = 50
MAX_LENGTH = 500
# "/ci/engine => libs/engine"
_ARROW = re.compile(r"=>|->|→")
# "~/src", "$GITHUB_WORKSPACE", "%CD%\src"
_VARIABLE = re.compile(r"[~$%]")


def read_lines(text: str) -> list[Prefix]:
    prefixes = []
    for line in filter(str.strip, text.splitlines()):
        path, *folders = _ARROW.split(line)
        if len(folders) > 1:
            raise ValidationError(f"“{line[:MAX_LENGTH]}” has two arrows. Give one prefix a line.")
        prefixes.append(Prefix(path, *folders))
    return clean_prefixes(prefixes)


def as_lines(prefixes: Iterable[Prefix]) -> str:
    return "\n".join(f"{path} => {folder}" if folder else path for path, folder in prefixes)


def clean_prefixes(prefixes: list[Prefix]) -> list[Prefix]:
    if len(prefixes) > MAX_PREFIXES:
        raise ValidationError(
            f"Give at most {MAX_PREFIXES} prefixes. {ANY_FOLDER} stands for any one folder."
        )
    folders: dict[str, str] = {}
    for prefix in prefixes:
        path, folder = _clean_path(prefix.path), _clean_folder(prefix.folder)
        if folders.setdefault(path, folder) != folder:
            raise ValidationError(f"“{path}” is given twice, with different folders.")
    return [Prefix(path, folder) for path, folder in folders.items()]


def _clean_path(text: str) -> str:
    text = _unquoted(text)
    if not text:
        raise ValidationError(f"A prefix is empty. For relative paths, give “{RELATIVE}”.")
    if _VARIABLE.match(text) or "://" in text:
        raise ValidationError("Write a prefix out as the build has it, such as /home/ci/app.")
    path = normalise(text)
    if any(ANY_FOLDER in folder and folder != ANY_FOLDER for folder in path.split("/")):
        raise ValidationError(f"In “{path}”, {ANY_FOLDER} must stand for one whole folder.")
    return path


def _clean_folder(text: str) -> str:
    folder = normalise(_unquoted(text).lstrip("/\\"))
    if ".." in folder.split("/") or ANY_FOLDER in folder or ":" in folder:
        raise ValidationError(f"“{folder}” is no folder inside the repository, like libs/engine.")
    return "" if folder == RELATIVE else folder


def _unquoted(text: str) -> str:
    text = text.strip().strip("\"'")
    if len(text) > MAX_LENGTH:
        raise ValidationError(f"A prefix or its folder is longer than {MAX_LENGTH} characters.")
    if not text.isprintable():
        raise ValidationError("A prefix or its folder holds an invisible character.")
    return text
