"""An event's stack traces, which list the oldest call first and may mix languages."""

from dataclasses import dataclass

from ingest.crash import Addressing, Crash, Frame, FrameStatus, Language, Trust
from ingest.formats.fields.frames import (
    NOT_FILES,
    POINTER_BITS,
    into_call,
    module_name,
    name_frame,
    set_source,
)
from ingest.formats.sentry.images import MAX_PATH, Image, Images
from ingest.formats.sentry.kinds import NATIVE_PLATFORMS
from ingest.formats.sentry.values import address_of
from ingest.formats.unwrap.embedded_json import Node

LANGUAGES = {
    "java": Language.JAVA,
    "javascript": Language.JAVASCRIPT,
    "node": Language.JAVASCRIPT,
    "dart": Language.DART,
}
TRUSTS = {
    "context": Trust.CONTEXT,
    "cfi": Trust.CFI,
    "fp": Trust.FRAME_POINTER,
    "scan": Trust.SCAN,
    "cfiscan": Trust.SCAN,
    "cfi-scan": Trust.SCAN,
}
#: What JavaScript engines and their SDKs print for a function with no name.
ANONYMOUS = ("?", "anonymous", "<anonymous>", "<unknown>")
PROGRAM_COUNTERS = ("pc", "rip", "eip")
MAX_REGISTERS = 100
MAX_REGISTER_NAME = 16
MAX_FUNCTION = 8_000
MAX_LINE = 1 << 31


@dataclass(frozen=True, slots=True)
class StackReader:
    """Reads the stacks of one event, for a crash whose addressing and architecture are set."""

    crash: Crash
    images: Images
    #: That of the event, which a frame's own overrides.
    platform: str | None
    max_frames: int

    def frames(self, stacktrace: Node) -> list[Frame]:
        """Return the frames top first, without those past the limit."""
        adjustment = stacktrace["instruction_addr_adjustment"].text
        frames: list[Frame] = []
        for entry in entries_of(stacktrace)[: self.max_frames]:
            if language := self._language(entry):
                frames.append(self._managed_frame(entry, language))
            else:
                is_return = adjustment == "all" or (bool(frames) and adjustment != "none")
                frames.append(self._native_frame(entry, is_return=is_return))
        return frames

    def _language(self, entry: Node) -> Language | None:
        platform = entry["platform"].text or self.platform
        if platform in NATIVE_PLATFORMS:
            return None
        # Unity gives a C# frame both its name and the address of the code that IL2CPP made.
        if entry["instruction_addr"] and not (platform == "csharp" and entry["function"]):
            return None
        return LANGUAGES.get(platform or "", Language.OTHER)

    def _managed_frame(self, entry: Node, language: Language) -> Frame:
        frame = Frame(language=language)
        name = entry["function"].text
        if language is Language.JAVA:
            frame.build_id = self.images.mapping_id
            name = name and ".".join(filter(None, [entry["module"].text, name]))
        # Only a Dart frame's whole path names its package. Others may hold a user's folders.
        path = entry["abs_path"].text if language is Language.DART else None
        file = path or entry["filename"].text or entry["abs_path"].text
        line = entry["lineno"].number
        frame.file = file and file[-MAX_PATH:]
        frame.line = line if line and line < MAX_LINE else None
        column = entry["colno"].number
        if language is Language.JAVASCRIPT and column is not None and column < MAX_LINE:
            frame.column = column
        frame.raw_function = name and name[:MAX_FUNCTION]
        if name and name not in ANONYMOUS:
            frame.function, frame.status = frame.raw_function, FrameStatus.REPORTED
        return frame

    def _native_frame(self, entry: Node, *, is_return: bool) -> Frame:
        frame = Frame(address=address_of(entry["instruction_addr"].value))
        frame.trust = TRUSTS.get(entry["trust"].text or "")
        image, offset = self._locate(frame.address, entry)
        path = (image and image.path) or entry["package"].text
        # Only the frame says which library of an APK it is in: "base.apk!libink.so"
        if path and path.endswith(".apk") and "!" in (package := entry["package"].text or ""):
            path = package.partition(" (offset ")[0]
        if path:
            frame.path = path[-MAX_PATH:]
            frame.module = None if path.startswith(NOT_FILES) else module_name(frame.path) or None
        frame.build_id = image.build_id if image else None
        step_back = self._step_back(entry, offset) if is_return else 0
        frame.image_offset = None if offset is None else offset - step_back
        _name(frame, entry, step_back)
        return frame

    def _locate(self, address: int | None, entry: Node) -> tuple[Image | None, int | None]:
        """Return the image that holds an address, and the address's offset in it."""
        if address is None:
            return None, None
        mode = entry["addr_mode"].text or ""
        if mode.startswith("rel:"):
            return self.images.referred_to(mode.removeprefix("rel:")), address
        image = self.images.holding(address)
        is_apple = self.crash.addressing is Addressing.LOADED
        if not image and self.crash.arch == "arm64":
            image, address = self._without_signature(address, is_apple=is_apple)
        is_64_bit_elf = not is_apple and self.crash.arch in ("x86_64", "arm64")
        if image and image.is_fixed and is_64_bit_elf:
            return image, address
        start = image.address if image else address_of(entry["image_addr"].value)
        return image, address - start if start and start <= address else None

    def _without_signature(self, address: int, *, is_apple: bool) -> tuple[Image | None, int]:
        """Pointer authentication signs a return address in the bits that no address uses."""
        plain = address & (POINTER_BITS if is_apple else (1 << 39) - 1)
        image = self.images.holding(plain)
        return (image, plain) if image else (None, address)

    def _step_back(self, entry: Node, offset: int | None) -> int:
        """Move a return address as a tombstone does, so that both give a bug the same offsets."""
        if self.crash.addressing is not Addressing.ELF or offset is None:
            return 0
        # An ANR's addresses are a tombstone's, and Dart's runtime moves its own into the call.
        if entry["addr_mode"].text not in (None, "abs") or self._is_of_dart():
            return 0
        return offset - into_call(offset, self.crash.arch)

    def _is_of_dart(self) -> bool:
        return self.platform in ("dart", "other")


def entries_of(stacktrace: Node) -> list[Node]:
    """Return a stack's frames top first, less the signal handler's and Dart's gaps."""
    entries = []
    for entry in stacktrace["frames"]:
        if isinstance(entry.value, dict) and entry["abs_path"].value != "<asynchronous suspension>":
            entries.append(entry)
    entries.reverse()
    return entries[_interrupted_position(entries, stacktrace["registers"]) :]


def registers_of(stacktrace: Node) -> dict[str, int]:
    registers = {}
    for name, node in list(stacktrace["registers"].fields().items())[:MAX_REGISTERS]:
        value = address_of(node.value)
        if value is not None and len(name) <= MAX_REGISTER_NAME:
            registers[name] = value
    return registers


def _interrupted_position(entries: list[Node], registers: Node) -> int:
    """An unwinder that runs in the signal handler may list the handler above the crash."""
    for name in PROGRAM_COUNTERS:
        if counter := address_of(registers[name].value):
            for position, entry in enumerate(entries):
                if address_of(entry["instruction_addr"].value) == counter:
                    return position
    return 0


def _name(frame: Frame, entry: Node, step_back: int) -> None:
    name = entry["function"].text or entry["symbol"].text
    if not name:
        return
    name_frame(frame, name[:MAX_FUNCTION])
    start = address_of(entry["symbol_addr"].value)
    if frame.function and start and frame.address and start <= frame.address - step_back:
        frame.function_offset = frame.address - step_back - start
        # Apple's dladdr gives the nearest symbol that an app has kept, however far off.
        frame.name_is_doubtful = ".app/" in (frame.path or "")
    file = entry["filename"].text or entry["abs_path"].text
    set_source(frame, file and file[-MAX_PATH:], entry["lineno"].number)
