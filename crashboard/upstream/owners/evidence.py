"""The lists of evidence.toml."""

import tomllib
from pathlib import Path

from crashboard.upstream.owner_rules import Symbols
from ingest.crash import Platform
from ingest.grouping.text.globs import Globs

_DATA = tomllib.loads(Path(__file__).with_name("evidence.toml").read_text(encoding="utf-8"))

APP_MODULES = Globs(_DATA["app"]["modules"])
ENTRY_POINTS = Globs(_DATA["app"]["entry_points"])
APP_SOURCES = Globs(_DATA["app"]["sources"])
HOME_FOLDERS = Globs(_DATA["app"]["home_folders"])
FOREIGN_FOLDERS = Globs(_DATA["app"]["foreign_folders"])

SCRIPT_ERROR_FUNCTIONS = Globs(_DATA["script_errors"]["functions"])
SCRIPT_ERROR_MESSAGES = Globs(_DATA["script_errors"]["messages"])
REFUSALS = Globs(_DATA["refusals"]["messages"])
USERS_OF_OBJECTS = Globs(_DATA["refusals"]["users_of_objects"])
ART_MODULES = Globs(_DATA["jni"]["modules"])
CALLS_INTO_JAVA = Globs(_DATA["jni"]["calls_into_java"])

COMMON_WORDS = frozenset(_DATA["names"]["common_words"])

SYSTEM_SYMBOLS = {
    platform: Symbols(_DATA[platform]["symbols"], _DATA[platform]["class_prefixes"])
    for platform in (Platform.APPLE, Platform.ANDROID)
}
APPLE_FRAMEWORKS = frozenset(_DATA["apple"]["modules"])
