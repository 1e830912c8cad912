"""The names of Java, Kotlin, JavaScript and Dart functions, as far as they survive a rebuild."""

import re

from ingest.crash import Frame, FrameStatus, Language
from ingest.grouping.text.function_names import MAX_NAME

# Cart.lambda$total$0     Cart.total$lambda$3     Cart.total$lambda-3
_LAMBDA_NUMBER = re.compile(r"(?P<lambda>\blambda(?:\$[A-Za-z_]\w*+)?)[$-]\d++")
# "a", "Qb" or "k0": what R8 and minifiers rename things to
_GENERATED = re.compile(r"[A-Za-z][a-z]?\d?")
# "com.example.shop." of com.example.shop.Cart.total
_PACKAGE = re.compile(r"(?:[a-z_][a-z\d_]*+\.)++(?=[A-Z])")


def lasting_name(function: str) -> str:
    return _LAMBDA_NUMBER.sub(r"\g<lambda>", function[:MAX_NAME])


def without_package(name: str) -> str:
    package = _PACKAGE.match(name)
    return name[package.end() :] if package else name


def is_obfuscated(frame: Frame) -> bool:
    """Whether the frame's name was made up for one build, and means other code in the next."""
    is_short = [bool(_GENERATED.fullmatch(word)) for word in (frame.function or "").split(".")[-2:]]
    if frame.language is Language.JAVASCRIPT:
        return is_short[-1]
    if frame.status in (FrameStatus.MISSING_BUILD, FrameStatus.AMBIGUOUS):
        return any(is_short)
    # An app that names no mapping may not be obfuscated at all, and have a class `Db`.
    return frame.language is Language.JAVA and not frame.build_id and all(is_short)
