"""Writing a story's crashes as the text that a device would."""

import hashlib
import uuid
import zlib
from dataclasses import dataclass
from datetime import datetime
from typing import Any

Story = dict[str, Any]

ANDROID_BUILDS = {
    "13": "TQ3A.230901.001",
    "14": "UP1A.231005.007",
    "15": "AP4A.250205.002",
    "16": "BP2A.250605.031",
}
APPLE_BUILDS = {"18.6": "22G86", "26.1": "23B85", "26.3": "23D127", "26.4": "23E5207q"}
_ANDROID_FOLDERS = {
    "libc.so": "/apex/com.android.runtime/lib64/bionic",
    "libart.so": "/apex/com.android.art/lib64",
    "libGLESv2_adreno.so": "/vendor/lib64/egl",
} | dict.fromkeys(
    ("libaaudio_internal.so", "libbase.so", "libhwui.so", "libutils.so"), "/system/lib64"
)
_APP_FOLDER = "/private/var/containers/Bundle/Application/Notes.app"
_APPLE_PATHS = {
    "Notes": f"{_APP_FOLDER}/Notes",
    "whisper": f"{_APP_FOLDER}/Frameworks/whisper.framework/whisper",
}


@dataclass(frozen=True)
class Occurrence:
    at: datetime
    pid: int
    os_version: str
    device: str
    app_version: str
    install: str


def tombstone(story: Story, crash: Occurrence) -> str:
    brand, _, device = crash.device.partition("/")
    product = f"{brand}/{device}/{device}" if device else "google/sdk_gphone64_arm64/emu64a"
    build = ANDROID_BUILDS[crash.os_version]
    address = f"{story['address']:#018x}" if "address" in story else "--------"
    lines = [
        " ".join(["***"] * 16),
        f"Build fingerprint: '{product}:{crash.os_version}/{build}/1:user/release-keys'",
        "ABI: 'arm64'",
        f"Timestamp: {crash.at:%Y-%m-%d %H:%M:%S.%f%z}",
        f"pid: {crash.pid}, tid: {crash.pid + 31}, name: worker  >>> com.example.notes <<<",
        f"signal {story['fault']}, fault addr {address}",
        *([f"Cause: {story['cause']}"] if "cause" in story else []),
        *([f"Abort message: '{story['message']}'"] if "message" in story else []),
        "backtrace:",
    ]
    for number, (library, function, offset, _) in enumerate(_frames(story)):
        folder = _ANDROID_FOLDERS.get(library, "/data/app/com.example.notes/lib/arm64")
        name = f" ({function}+{offset % 256})" if function else ""
        place = f"{offset:016x}  {folder}/{library}"
        lines.append(f"      #{number:02} pc {place}{name} (BuildId: {_id(library)})")
    return "\n".join(lines) + "\n"


def apple_report(story: Story, crash: Occurrence) -> str:
    frames = _frames(story)
    libraries = list(dict.fromkeys(library for library, *_ in frames))
    bases = {library: 0x180000000 + 0x1000000 * n for n, library in enumerate(libraries)}
    subtype = f"Exception Subtype: KERN_INVALID_ADDRESS at {story.get('address', 0):#018x}"
    lines = [
        f"Incident Identifier: {uuid.uuid5(uuid.NAMESPACE_OID, repr(crash))}",
        f"Hardware Model:      {crash.device}",
        f"Process:             Notes [{crash.pid}]",
        f"Version:             {crash.app_version}",
        "Code Type:           ARM-64 (Native)",
        f"Date/Time:           {crash.at:%Y-%m-%d %H:%M:%S.%f %z}",
        f"OS Version:          iPhone OS {crash.os_version} ({APPLE_BUILDS[crash.os_version]})",
        f"\nException Type:  {story['fault']}",
        *([subtype] if "address" in story else []),
        *(["\nApplication Specific Information:", story["message"]] if "message" in story else []),
        "\nThread 0 Crashed:",
    ]
    for number, (library, function, offset, source) in enumerate(frames):
        name = f"{function} + {offset % 256}" if function else f"{bases[library]:#x} + {offset}"
        place = f" ({source})" if source else ""
        lines.append(f"{number:<4}{library:<30}\t{bases[library] + offset:#018x} {name}{place}")
    lines.append("\nBinary Images:")
    for library, base in bases.items():
        framework = f"/System/Library/Frameworks/{library}.framework/{library}"
        system_path = f"/usr/lib/{library}" if library.endswith(".dylib") else framework
        path = _APPLE_PATHS.get(library, system_path)
        lines.append(f"{base:#x} - {base + 0xFFFFFF:#x} {library} arm64  <{_id(library)}> {path}")
    return "\n".join(lines) + "\n"


def _frames(story: Story) -> list[tuple[str, str, int, str]]:
    """Return the library, function, offset and source line of each frame."""
    frames = []
    for number, line in enumerate(story["frames"]):
        call, _, source = line.partition(" @")
        library, _, function = call.partition(" ")
        offset = zlib.crc32(f"{number} {line}".encode()) & 0x7FFFFC
        frames.append((library, function, offset, source))
    return frames * int(story.get("repeat", 1))


def _id(library: str) -> str:
    return hashlib.blake2b(library.encode(), digest_size=16).hexdigest()
