"""What the names in a frame say about where its code belongs."""

import re
from dataclasses import dataclass

from crashboard.upstream.owners import evidence
from crashboard.upstream.owners.linked_modules import linked_module
from ingest.crash import Frame, Language
from ingest.grouping import short_name
from ingest.grouping.calls import Call

MAX_UNIT_NAME = 100
#: The end of a longer path still holds the innermost package.
MAX_PATH = 1_000

#: These hold code of many origins, so their name says nothing about one frame.
_ARCHIVES = (".apk", ".dex", ".vdex", ".odex", ".oat", ".jar", ".art")
# "com.example.shop" of com.example.shop.Cart.total
_JAVA_PACKAGE = re.compile(r"(?P<package>[a-z][a-z\d_]*+(?:\.[a-z_][a-z\d_]*+)++)\.[A-Z]")
# "com.example.shop" of com.example.shop.a.b.c, whose package R8 was told to keep
_KEPT_PACKAGE = re.compile(r"(?P<package>(?:com|org|net|io)(?:\.[a-z][a-z\d_]{2,}+){2,}+)\.\w")
# "ink_core::" of ink_core::draw    "-[Pen " of -[Pen draw]    "Pen." of Pen.draw
# "ink_" of ink_draw
_SCOPE = re.compile(r"(?:[-+]\[)?(?P<name>\w++(?=::)|_*[A-Za-z][A-Za-z\d]*+)(?:::|[ ._]|$)")
# package:shop/cart.dart
_DART_PACKAGE = re.compile(r"package:(?P<name>\w{1,100})/")
# "ink" of ink/src/pen.c    /build/ink-1.2/src/pen.c    ink-source/src/pen.c
_PROJECT_FOLDER = re.compile(
    r"(?:^|/)(?P<name>[A-Za-z][\w+-]{1,60}?)(?:-source|-src|-v?\d[\d.]*+)?/src/", re.ASCII
)


@dataclass(frozen=True, slots=True)
class Unit:
    """A library, package or namespace, with the patterns that would make it a project's library."""

    name: str
    symbols: str = ""
    modules: str = ""


def function_of(call: Call) -> str | None:
    """Return the call's short name.

    In an APK, or where no file is named, a nearest export will do, since it shows the library.
    So will an obfuscated Java method, if its package was kept.
    """
    frame = call.frame
    shows_its_owner = java_package(frame.function) if frame.language else not library_file(frame)
    function = call.function or (frame.function if shows_its_owner else None)
    return short_name(function) if function else None


def library_file(frame: Frame) -> str | None:
    """Return the name of the native library or executable that holds the frame."""
    if frame.language or not frame.module or frame.module.endswith(_ARCHIVES):
        return None
    return frame.module


def folder_of(frame: Frame) -> str | None:
    """Return the folder of a native frame's source, if the path is complete."""
    if frame.language or not frame.file or not frame.file.startswith("/"):
        return None
    return frame.file.rpartition("/")[0]


def is_dart_code(frame: Frame) -> bool:
    """Whether it is Dart that a debug build compiled on the device."""
    return frame.path == "[anon:dart-code]"


def as_java(name: str) -> str:
    """Turn a JNI function's name, `Java_com_example_Cart_total`, into its Java method's."""
    if not name.startswith("Java_"):
        return name
    return name.removeprefix("Java_").replace("_", ".").replace(".1", "_")


def java_package(name: str | None) -> str | None:
    if not name:
        return None
    found = _JAVA_PACKAGE.match(as_java(name)) or _KEPT_PACKAGE.match(name)
    return found["package"] if found else None


def _pattern_for(name: str | None) -> str:
    """Return a pattern for the functions of the same class or namespace."""
    scope = _SCOPE.match(name) if name else None
    return f"{scope[0]}*" if scope else ""


def dart_package(frame: Frame) -> str | None:
    found = _DART_PACKAGE.match(frame.file) if frame.file else None
    return found["name"] if found else None


def unit_of(frame: Frame, name: str | None) -> Unit | None:
    """Return the widest thing around a call that has one owner."""
    unit = _unit_of(frame, name)
    return unit if unit and len(unit.name) <= MAX_UNIT_NAME else None


def unit_of_package(name: str) -> Unit | None:
    """A library of this name takes the package's sources, and a framework is named after it."""
    return Unit(name, modules=name.rpartition("/")[2]) if len(name) <= MAX_UNIT_NAME else None


def _unit_of(frame: Frame, name: str | None) -> Unit | None:
    if module := linked_module(frame):
        return Unit(module.name, module.pattern)
    if file := library_file(frame):
        return Unit(file, modules=file)
    if package := java_package(name):
        jni_name = package.replace("_", "_1").replace(".", "_")
        return Unit(package, symbols=f"{package}.*\nJava_{jni_name}_*")
    # Any other Java name is obfuscated, and means other code in the next build.
    if frame.language is Language.JAVA:
        return None
    project = dart_package(frame) or _project_folder(frame, name) or _scope(name)
    return Unit(project, _pattern_for(name)) if project else None


def _project_folder(frame: Frame, name: str | None) -> str | None:
    """C has no namespaces, so the folder around `src` says more than a function's first word."""
    if not (frame.file and name and name.isidentifier()):
        return None
    found = _PROJECT_FOLDER.search(frame.file[-MAX_PATH:])
    return found["name"] if found and found["name"].lower() not in evidence.COMMON_WORDS else None


def _scope(name: str | None) -> str | None:
    found = _SCOPE.match(name) if name else None
    return found["name"] if found and found["name"] not in evidence.COMMON_WORDS else None
