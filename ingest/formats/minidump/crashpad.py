"""Crashpad's own stream: the ids of the report and the installation, and annotations."""

from dataclasses import dataclass, field
from struct import Struct
from uuid import UUID

from ingest.crash import Crash, LogLine
from ingest.formats.apple.header import message_of
from ingest.formats.fields.releases import version_of
from ingest.formats.minidump.container import Container, Stream
from symbols.base.text import printable, storable

#: The report's and the client's id, and the offsets of the annotations and the modules' list.
INFO = Struct("<4x16s16s4xI4xI")
#: The offset of a module's record.
MODULE_LINK = Struct("<8xI")
#: The offsets of a module's messages, annotations and typed annotations.
MODULE_INFO = Struct("<8xI4xI4xI")
MESSAGE = Struct("<I")
#: The offsets of a name and a value, with a type between them in the second form.
ANNOTATION = Struct("<II")
TYPED_ANNOTATION = Struct("<IH2xI")
STRING_TYPE = 1
MAX_MODULES = 32
#: In each list.
MAX_ENTRIES = 64
MAX_TEXT_BYTES = 4_096
#: Where Crashpad's users put the app's version.
VERSION_NAMES = ("ver", "version", "_version")


@dataclass(slots=True)
class CrashpadInfo:
    report_id: str | None = None
    client_id: str | None = None
    annotations: dict[str, str] = field(default_factory=dict)
    #: What Apple's reports call application specific information.
    messages: list[str] = field(default_factory=list)


def read_crashpad_info(dump: Container) -> CrashpadInfo:
    record = dump.stream_record(Stream.CRASHPAD, INFO)
    if record is None:
        return CrashpadInfo()
    report_id, client_id, annotations, modules = record
    info = CrashpadInfo(_uuid(report_id), _uuid(client_id))
    for (offset,) in dump.list_at(modules, MODULE_LINK, MAX_MODULES):
        for lists in dump.records(MODULE_INFO, offset, 1):
            _add_module(info, dump, *lists)
    _add_annotations(info, dump, annotations)
    return info


def _uuid(raw: bytes) -> str | None:
    return str(UUID(bytes_le=raw)) if any(raw) else None


def _add_module(info: CrashpadInfo, dump: Container, messages: int, plain: int, typed: int) -> None:
    for (offset,) in dump.list_at(messages, MESSAGE, MAX_ENTRIES):
        info.messages.append(_text(dump, offset))
    _add_annotations(info, dump, plain)
    for name, kind, value in dump.list_at(typed, TYPED_ANNOTATION, MAX_ENTRIES):
        if kind == STRING_TYPE:
            info.annotations[_text(dump, name)] = _text(dump, value)


def _add_annotations(info: CrashpadInfo, dump: Container, offset: int) -> None:
    for name, value in dump.list_at(offset, ANNOTATION, MAX_ENTRIES):
        info.annotations[_text(dump, name)] = _text(dump, value)


def _text(dump: Container, offset: int) -> str:
    return storable(dump.bytes_at(offset, MAX_TEXT_BYTES)).strip()


def apply_crashpad_info(crash: Crash, info: CrashpadInfo) -> None:
    """Other annotations go in the log, not in tags: they may differ in every crash."""
    annotations = dict(info.annotations)
    crash.install = info.client_id
    name, reason = annotations.pop("exceptionName", ""), annotations.pop("exceptionReason", "")
    crash.message = annotations.pop("abort_message", None) or message_of(info.messages)
    if name and not crash.message:
        crash.message = f"Terminating app due to uncaught exception '{name}', reason: '{reason}'"
    crash.app_version = version_of(annotations.get("sentry[release]"))
    for key in VERSION_NAMES:
        crash.app_version = crash.app_version or printable(annotations.get(key, "")) or None
    for key, value in annotations.items():
        if not key.startswith("sentry"):  # the parts of an event, which may name its user
            crash.log.append(LogLine(f"{key}: {value}", category="annotation"))
