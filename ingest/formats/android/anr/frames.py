"""The frames of a trace, which lists a thread's native calls above its Java calls."""

import re

from ingest.crash import Frame, FrameStatus, Language
from ingest.formats.android.numbered_frames import NUMBERED, numbered_frame

# at com.example.Cart.total(Cart.kt:42)     at java.lang.Object.wait! (Native method)
# at cw.run (com.google.android.gms@21.30.16 (120400-0):2)
JAVA = re.compile(
    r"(?:at\** ++)?(?P<name>[A-Za-z_$][\w$-]*+(?:\.[\w$<>-]++)++)!? ?"
    r"\((?P<source>(?:[^()]++|\([^()]*+\))*+)\)"
)
# Cart.kt:42     SourceFile:-1     com.google.firebase:firebase-common@@17.0.0:365
SOURCE = re.compile(r"(?P<file>.*):(?P<line>-?\d{1,9})")
#: What is printed for a method whose file is not known.
NO_FILE = ("native method", "unavailable", "unknown source", "null", "lambda")
# r8-map-id-5b46cbf0c2f3a0cd8e1f0a7d4c9b2e6153a8d7f40b1c6e9a2d5f8b3c7e0a1d49
MAPPING_ID = re.compile(r"r8-map-id-(?P<id>[0-9a-f]{32})")
# /memfd:jit-cache     base.odex     [anon:dalvik-classes.dex extracted in memory]
JAVA_CODE = re.compile(r"\.(?:[ov]?dex|oat|jar|apk)$|dalvik|jit-(?:zygote-)?cache")
# android.os.MessageQueue.next
JAVA_METHOD = re.compile(r"[a-z][\w$]*+(?:\.[A-Za-z_$<-][\w$<>-]*+){2,}+")


def java_frame(text: str, *, is_from_device: bool) -> Frame | None:
    """`is_from_device` is False for a console's text, which may have its real names already."""
    match = JAVA.match(text)
    if not match:
        return None
    frame = Frame(language=Language.JAVA, status=FrameStatus.REPORTED)
    frame.function = frame.raw_function = match["name"]
    file = match["source"]
    if source := SOURCE.fullmatch(file):
        file, frame.line = source["file"], max(int(source["line"]), 0) or None
    if mapping := MAPPING_ID.match(file):
        frame.build_id = mapping["id"] if is_from_device else None
    elif file and file.lower() not in NO_FILE:
        frame.file = file
    return frame


def native_frame(text: str) -> tuple[int, Frame] | None:
    """Return the number and the frame on a line such as "native: #00 pc 0004df5c  libc.so"."""
    match = NUMBERED.match(text.removeprefix("native:").lstrip())
    if not match:
        return None
    frame = numbered_frame(match)
    # Where ART did not answer, the system unwinds Java methods as it does machine code.
    if JAVA_CODE.search(frame.path or "") and JAVA_METHOD.fullmatch(frame.function or ""):
        frame.language, frame.build_id = Language.JAVA, None
    return int(match["number"]), frame
