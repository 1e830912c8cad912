"""Where an event happened: the OS, the device and the app."""

import re

from ingest.crash import Crash, Platform
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.os_spellings import usual_name
from ingest.formats.fields.os_versions import ANDROID, APPLE_NAMES, PRINTED_OS_NAMES
from ingest.formats.fields.releases import version_of
from ingest.formats.unwrap.embedded_json import Node
from symbols.base.text import printable

# Android OS 13 / API-33 (TP1A.220624.014/S908BXXU2BVKB)     iOS 17.2       from Unity
DESCRIPTION = re.compile(
    rf"(?P<name>{'|'.join(PRINTED_OS_NAMES)})(?: OS)? (?P<version>\d[\d.]{{0,12}})"
    r"(?: / API-\d++ \((?P<build>[\w.]++))?",
    re.IGNORECASE | re.ASCII,
)
# samsung     HMD Global     Kruger&Matz
MAKER = re.compile(r"[A-Za-z][A-Za-z0-9 &._-]{0,29}")
APPLE_PLATFORMS = ("cocoa", "objc", "swift")
MAX_LENGTH = 200


def set_origin(crash: Crash, event: Node) -> None:
    device, app = event["contexts"]["device"], event["contexts"]["app"]
    _set_os(crash, event["contexts"]["os"], device)
    crash.platform = _platform(crash.os_name, event)
    if crash.platform is Platform.ANDROID:
        crash.os_name = ANDROID
    # The device's `name` is its owner's choice, and often holds theirs.
    crash.device = _line(device["model"])
    if crash.device and crash.platform is Platform.ANDROID:
        crash.device_maker = _maker(device, crash.device)
    if isinstance(device["simulator"].value, bool):
        crash.emulator = device["simulator"].value
    crash.arch = architecture((device["arch"] or next(iter(device["archs"]), Node())).text)
    crash.app_version = version_of(event["release"].value) or _line(app["app_version"])
    package = (_line(event["release"]) or "").rpartition("@")[0]
    # Apple's reports name a process after the app, and Android's after its package.
    name = _line(app["app_name"]) if crash.platform is Platform.APPLE else None
    crash.process = name or _line(app["app_identifier"]) or package or None


def _maker(device: Node, model: str) -> str | None:
    """Return the maker, unless the model names it. The brand may be a carrier's."""
    stated = [(device[key].text or "").strip() for key in ("manufacturer", "brand")]
    makers = [each for each in stated if MAKER.fullmatch(each) and each.lower() != "unknown"]
    if not makers or model.lower().startswith(tuple(each.lower() for each in makers)):
        return None
    return makers[0]


def _set_os(crash: Crash, os: Node, device: Node) -> None:
    name, version, build = _line(os["name"]), _line(os["version"]), _line(os["build"])
    if not version and (described := DESCRIPTION.match(os["raw_description"].text or "")):
        name, version, build = described.group("name", "version", "build")
    if name:
        crash.os_name = PRINTED_OS_NAMES.get(name.lower()) or usual_name(name)
    if crash.os_name == ANDROID:
        # `os.build` is the maker's display text. A fingerprint's build id is sent as `model_id`.
        build = _line(device["model_id"]) or build
        if version and version.isalpha():
            crash.beta, crash.tags["android_codename"], version = True, version[:40], None
    crash.os_version, crash.os_build = version, build


def _platform(os_name: str | None, event: Node) -> Platform | None:
    if os_name in APPLE_NAMES.values() or event["platform"].text in APPLE_PLATFORMS:
        return Platform.APPLE
    if os_name == ANDROID or (not os_name and "android" in (event["sdk"]["name"].text or "")):
        return Platform.ANDROID
    return Platform.LINUX if os_name == "Linux" else None


def _line(node: Node) -> str | None:
    text = node.text
    return printable(text[:MAX_LENGTH]) or None if text else None
