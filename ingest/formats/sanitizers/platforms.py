"""The platform and CPU, which a sanitizer's report shows only in the names of its libraries."""

import re

from ingest.crash import Crash, Platform
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.sanitizers.draft import Draft

#: The most specific first.
PLATFORM_SIGNS = {
    Platform.ANDROID: ("-android.so", "(/data/", "(/apex/", "(/system/", "libart.so", "/bionic/"),
    Platform.APPLE: (".dylib", ":arm64", ":x86_64", "(dyld", ".app/"),
    Platform.LINUX: (".so.", "__libc_start_", "-linux-gnu"),
}
# libclang_rt.asan_iossim_dynamic.dylib
APPLE_RUNTIME = re.compile(r"san_(?P<os>ios|tvos|watchos|xros|osx)(?P<simulator>sim)?_dynamic")
APPLE_SYSTEMS = {
    "ios": "iOS",
    "tvos": "tvOS",
    "watchos": "watchOS",
    "xros": "visionOS",
    "osx": "macOS",
}
# (Example:arm64+0x1a2c)     asan-aarch64-android.so     /lib/arm64/     /x86_64-linux-gnu/
ARCH = re.compile(
    r"[:/-](?P<name>arm64e?|aarch64|arm|x86_64h?|x86|i[36]86)"
    r"(?:\+0x|-android\.so|-linux-gnu\w{0,8}/lib|(?:-v8a)?/lib[\w.+-]{1,100}+x)"
)
#: So many frames of each stack are searched.
SEARCHED = 64


def set_platform(crash: Crash, draft: Draft) -> None:
    texts = [draft.place or ""]
    for stack in (draft.stack, *draft.other_stacks):
        texts += stack.lines[:SEARCHED]
    text = "\n".join(texts)
    crash.platform = _platform(text, draft)
    if crash.platform is Platform.ANDROID:
        crash.os_name = ANDROID
    elif runtime := APPLE_RUNTIME.search(text):
        crash.os_name = APPLE_SYSTEMS[runtime["os"]]
        crash.emulator = bool(runtime["simulator"])
    if arch := ARCH.search(text):
        crash.arch = architecture(arch["name"])


def _platform(text: str, draft: Draft) -> Platform | None:
    if draft.stamp and draft.stamp.level:
        return Platform.ANDROID
    for platform, signs in PLATFORM_SIGNS.items():
        if any(sign in text for sign in signs):
            return platform
    return None
