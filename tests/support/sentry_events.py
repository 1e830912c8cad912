"""Events in the shapes that Sentry's mobile SDKs give them. Frames are written top first."""

import json
import uuid

from tests.support import crashy
from tests.support.envelopes import RELEASE, envelope, item

LOAD = 0x7B2C400000
LIBC_LOAD = 0x7F00000000
LIBRARY = "/data/app/com.example.crashy/lib/arm64/libcrashy.so"
LIBC = "/apex/com.android.runtime/lib64/bionic/libc.so"
LIBC_ID = "5e" * 16
MAPPING = "6dc7fdb0-d2fb-4c8e-9d6b-bb1aa98929b1"
APP_LOAD = 0x104A3C000
APP = "/private/var/containers/Bundle/Application/1/Crashy.app/Frameworks/libcrashy.dylib"

ANDROID = {
    "os": {"name": "Android", "version": "15", "build": "comet-user 15 release-keys"},
    "device": {
        "model": "Pixel 9",
        "model_id": "AP3A.240905.015",
        "archs": ["arm64-v8a", "armeabi-v7a"],
        "simulator": False,
    },
    "app": {"app_identifier": "com.example.app"},
}
IOS = {
    "os": {"name": "iOS", "version": "26.4", "build": "23E5207q"},
    "device": {"model": "iPhone16,2", "model_id": "D84AP", "arch": "arm64e"},
    "app": {"app_identifier": "com.example.app", "app_name": "Crashy"},
}


def stack(*frames, **fields):
    entries = [{"instruction_addr": hex(f)} if isinstance(f, int) else f for f in frames]
    return {"frames": entries[::-1]} | fields


def exception(type, stacktrace=None, *, mechanism, value=None, handled=False, **fields):
    details = {"type": mechanism} if isinstance(mechanism, str) else mechanism
    details = ({} if handled is None else {"handled": handled}) | details
    return {"type": type, "value": value, "mechanism": details, "stacktrace": stacktrace} | fields


def event(platform, *exceptions, images=(), **fields):
    return {
        "event_id": uuid.uuid4().hex,
        "timestamp": "2026-06-15T10:00:00.250Z",
        "platform": platform,
        "level": "fatal",
        "release": RELEASE,
        "contexts": IOS if platform == "cocoa" else ANDROID,
        "exception": {"values": list(exceptions)},
        "debug_meta": {"images": list(images)},
    } | fields


def elf(path=LIBRARY, address=LOAD, build_id=crashy.BUILD_ID, **fields):
    return {
        "type": "elf",
        "code_file": path,
        "image_addr": hex(address),
        "image_size": 0x100000,
        "code_id": build_id,
        "debug_id": str(uuid.UUID(bytes_le=bytes.fromhex(build_id)[:16])),
    } | fields


def macho(path=APP, address=APP_LOAD, id=crashy.UUID):
    return {
        "type": "macho",
        "code_file": path,
        "image_addr": hex(address),
        "image_size": 0x100000,
        "debug_id": str(uuid.UUID(id)).upper(),
    }


def ndk(*frames, signal="SIGSEGV", adjustment="none", **fields):
    """By default, the crash of `crashy.tombstone()`."""
    frames = frames or [LOAD + pc for pc in crashy.PCS]
    stacktrace = stack(*frames, instruction_addr_adjustment=adjustment)
    mechanism = {"type": "signalhandler", "meta": {"signal": {"name": signal}}}
    fields.setdefault("images", [elf(), elf(LIBC, LIBC_LOAD, LIBC_ID)])
    return event("native", exception(signal, stacktrace, mechanism=mechanism), **fields)


def java_frames(*names):
    """A name is "package.Class.method:line"."""
    frames = []
    for name in names:
        name, _, line = name.partition(":")
        module, _, function = name.rpartition(".")
        frames.append({"module": module, "function": function, "lineno": int(line or -2)})
    return frames


def java_exception(name, *frames, mechanism="UncaughtExceptionHandler", **fields):
    package, _, simple = name.rpartition(".")
    return exception(
        simple, stack(*java_frames(*frames)), mechanism=mechanism, module=package, **fields
    )


def java(*frames, name="java.lang.IllegalStateException", value=None, mapping=None):
    images = [{"type": "proguard", "uuid": mapping}] if mapping else []
    return event("java", java_exception(name, *frames, value=value), images=images)


def anr(*frames, **fields):
    hang = exception(
        "ApplicationNotResponding",
        stack(*frames),
        mechanism="AppExitInfo",
        value="ANR",
        handled=None,
    )
    return event("java", hang, **fields)


def script(*functions, platform="javascript", type="TypeError", value=None):
    """A function is a name, or a name and its file."""
    default = (
        "app:///index.android.bundle" if platform == "javascript" else "package:shop/cart.dart"
    )
    frames = []
    for function in functions:
        name, file = (function, default) if isinstance(function, str) else function
        frames.append({"function": name, "abs_path": file, "lineno": 1, "platform": platform})
    error = exception(type, stack(*frames), mechanism="onerror", value=value)
    return event("other" if platform == "dart" else platform, error)


def watchdog():
    return event("cocoa", exception("WatchdogTermination", mechanism="watchdog_termination"))


def bare(event):
    return json.dumps(event).encode()


def enveloped(event, *attachments):
    return envelope(item("event", event), *attachments, event_id=event.get("event_id"))


def tombstone_item(data):
    return item("attachment", data, attachment_type="event.tombstone", filename="tombstone.pb")
