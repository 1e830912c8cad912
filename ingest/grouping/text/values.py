"""Mask the values in a message, which differ between occurrences, and keep the names of code."""

import re
import tomllib
from pathlib import Path

from ingest.grouping.text import messages
from ingest.grouping.text.globs import Globs

_DATA = tomllib.loads(Path(__file__).with_name("values.toml").read_text(encoding="utf-8"))
_NAMING_WORDS = frozenset(_DATA["naming_words"])
_ABOUT_CODE = Globs(_DATA["about_code"])

NUMBER = "<n>"
PATH = "<path>"
FILE = "<file>"
VALUE = "<value>"

#: A quotation of this many words is an error's own description.
MIN_SENTENCE = 3

# /data/app/~~a==/lib/arm64/libink.so        where the name matters
_LIBRARY_FOLDER = re.compile(r"(?<![^\s'\"(])[^\s'\"(]*/(?=[\w.+-]+\.(?:so|dylib)\b)")
# Lcom/acme/Pen;       which is no path
_JAVA_CLASS = re.compile(r"(?<![\w./-])L?[a-z]\w*(?:/[a-z]\w*)+/[A-Z][\w$]*(?![\w/-]|\.\w)")
# clip.pte    models/yolo-v8.int8.onnx
_FILE_NAME = re.compile(
    rf"(?<![\w./+@-])[\w./+@-]+\.(?:{'|'.join(_DATA['file_extensions'])})(?![\w(]|\.\w)",
    re.IGNORECASE,
)
# in model clip.q4    file: notes.v2       whatever its extension
_NAMED_FILE = re.compile(
    r"\b(?P<noun>(?:[Mm]odel|[Ff]ile):? )[\w/+-]+(?:\.[\w+-]+)+(?<!\.so)(?![\w(:]|\.\w)"
)
# tensor 'logits'    name: "clip"       but not the apostrophes of "can't" and "users'"
_QUOTED = re.compile(r"(?<!\w)(?:'[^']*'|\"[^\"]*\"|“[^”]*”|\u2018[^\u2019]*\u2019)(?!\w)")
# ink::Pen    draw()    -[Pen draw]    size>0    libink.so    com.acme.Pen    _ZN3ink3PenC1Ev
_CODE = re.compile(r"::|\w\(|[-+]\[|[<>]|[=!]=|\.(?:so|dylib)\b|[a-z]\.[A-Z]|^.?_Z|\w:.?$")
# {"name": 1, "size": 2}
_JSON_KEY = re.compile(r'(?:(?<=[{,])|(?<=, ))"\w+":')
# whisper_tiny    yolov8n    conv1/weights    yolo<n>
# but not NOT_FOUND, aten::add_out or the label of "max_len <n>"
_IDENTIFIER = re.compile(
    rf"(?<![\w/.:<-])(?=[\w/.-]*(?:[a-z]_|[a-z]-?(?:\d|{NUMBER})))"
    rf"(?:[\w/.-]|{NUMBER})++(?!::|\(| ?[=<>])"
)
# unsupported schema in model whisper
_LAST_NAME = re.compile(r"\b(?P<noun>(?:in|of|for|from|load|open) (?:model|file):? )[\w-]+\.?$")
# [<n>, <n>, <n>]       a shape, of any rank
_NUMBERS = re.compile(rf"(?<=[\[({{]){NUMBER}(?:, ?{NUMBER})+(?=[\])}}])")


def without_data(text: str) -> str:
    """Mask numbers, paths and the names of data files."""
    text = messages.UNLOADED_FOLDER.sub("", text)
    text = _LIBRARY_FOLDER.sub("", text)
    text = _JAVA_CLASS.sub(lambda match: match[0].replace("/", "."), text)
    text = messages.PATH.sub(PATH, text)
    return messages.NUMBER.sub(NUMBER, without_file_names(text))


def without_file_names(text: str) -> str:
    """Mask the names of data files, such as a model's."""
    text = _FILE_NAME.sub(FILE, text)
    return _NAMED_FILE.sub(rf"\g<noun>{FILE}", text)


def without_quoted_values(text: str) -> str:
    if text in _ABOUT_CODE:
        return text
    return _QUOTED.sub(lambda match: VALUE if _is_value(match) else match[0], text)


def _is_value(quoted: re.Match[str]) -> bool:
    before = re.findall(r"[a-z]+", quoted.string[: quoted.start()].lower())
    if before[-1:] in (["named"], ["name"]):  # no function named 'draw'
        before.pop()
    if before and before[-1] in _NAMING_WORDS:
        return False
    if _JSON_KEY.match(quoted.string, quoted.start()):
        return False
    if _FILE_NAME.search(quoted[0]):
        return len(quoted[0].split()) <= MIN_SENTENCE
    text = quoted[0].replace(NUMBER, "")
    return len(text.split()) < MIN_SENTENCE and not _CODE.search(text)


def without_bare_values(text: str) -> str:
    """Mask what looks like the name of a model or a tensor, though nothing marks it as one."""
    if text in _ABOUT_CODE:
        return text
    text = _IDENTIFIER.sub(lambda match: VALUE if _is_value(match) else match[0], text)
    return _LAST_NAME.sub(rf"\g<noun>{VALUE}", text)


def without_ranks(text: str) -> str:
    return _NUMBERS.sub(NUMBER, text)


def in_masked_form(text: str) -> str:
    """Write the placeholders as `messages.masked` does, to which a file and a path are alike."""
    for placeholder in (PATH, FILE, VALUE):
        text = text.replace(placeholder, "…")
    return text.replace(NUMBER, "N")
