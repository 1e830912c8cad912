"""What the names in a frame say about where its code belongs."""

import re
from dataclasses import dataclass

from ingest.crash import Frame, Language
from ingest.grouping import short_name
from ingest.grouping.calls import Call

MAX_UNIT_NAME = 100

#: These hold code of many origins, so their name says nothing about one frame.
_ARCHIVES = (".apk", ".dex", ".vdex", ".odex", ".oat", ".jar", ".art")
# "com.example.shop" of com.example.shop.Cart.total
_JAVA_PACKAGE = re.compile(r"(?P<package>[a-z][a-z\d_]*+(?:\.[a-z_][a-z\d_]*+)++)\.[A-Z]")
# "ink::" of ink::draw    "-[Pen " of -[Pen draw]    "Pen." of Pen.draw    "ink_" of ink_draw
_SCOPE = re.compile(r"(?:[-+]\[)?(?P<name>_*[A-Za-z][A-Za-z\d]*+)(?:::|[ ._]|$)")
# package:shop/cart.dart
_DART_PACKAGE = re.compile(r"package:(?P<name>\w{1,100})/")


@dataclass(frozen=True, slots=True)
class Unit:
    """A library, package or namespace, with the patterns that would make it a project's library."""

    name: str
    symbols: str = ""
    modules: str = ""


def function_of(call: Call) -> str | None:
    """Return the call's short name. In an APK a nearest export will do: it shows the library."""
    frame = call.frame
    is_in_an_apk = frame.module is not None and frame.module.endswith(".apk")
    function = call.function or (frame.function if is_in_an_apk else None)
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
    found = _JAVA_PACKAGE.match(as_java(name)) if name else None
    return found["package"] if found else None


def dart_package(frame: Frame) -> str | None:
    found = _DART_PACKAGE.match(frame.file) if frame.file else None
    return found["name"] if found else None


def unit_of(frame: Frame, name: str | None) -> Unit | None:
    """Return the widest thing around a call that has one owner."""
    unit = _unit_of(frame, name)
    return unit if unit and len(unit.name) <= MAX_UNIT_NAME else None


def _unit_of(frame: Frame, name: str | None) -> Unit | None:
    if file := library_file(frame):
        return Unit(file, modules=file)
    if package := java_package(name):
        jni_name = package.replace("_", "_1").replace(".", "_")
        return Unit(package, symbols=f"{package}.*\nJava_{jni_name}_*")
    scope = _SCOPE.match(name) if name else None
    symbols = f"{scope[0]}*" if scope else ""
    if package := dart_package(frame):
        return Unit(package, symbols)
    # Any other Java name is obfuscated, and means other code in the next build.
    if scope and frame.language is not Language.JAVA:
        return Unit(scope["name"], symbols)
    return None
