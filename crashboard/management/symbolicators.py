"""The two ways of `crashboard symbolicate`: with local files of builds, or on a server."""

from dataclasses import replace
from datetime import UTC, datetime

from crashboard.client.api_client import Client
from crashboard.client.crash_text import Json, Outcome, Result
from crashboard.client.matching import match
from crashboard.serializers.unstored_crashes import UnstoredCrash, UnstoredCrashSerializer
from ingest import facts, formats, grouping
from ingest.crash import Crash
from ingest.grouping.matching import Grouper, Outline, Placement, outline_of
from ingest.uploads.all_threads import resolve_all_threads
from ingest.uploads.limits import configured_report_limits
from ingest.versions import normalise
from symbols.lookup.folder_catalog import FolderCatalog


class LocalSymbolicator:
    def __init__(self, catalog: FolderCatalog, *, is_brief: bool) -> None:
        """With `is_brief`, other threads and the log may be left blank."""
        self._catalog = catalog
        self._grouper = Grouper(catalog)
        self._limits = replace(configured_report_limits(), is_brief=is_brief)
        self._serializer = UnstoredCrashSerializer()

    def symbolicate(self, file: str, data: bytes) -> Outcome:
        reading = formats.read(data, self._limits)
        return Outcome(file, [self._result(crash) for crash in reading.crashes], reading.detail)

    def _result(self, crash: Crash) -> Result:
        resolved, rules = self._resolve(crash), grouping.Rules.default()
        stack = grouping.sign_stack(resolved, rules)
        placement = self._grouper.add(stack.signature.key, outline_of(stack))
        as_json = self._serializer.to_representation(
            UnstoredCrash(resolved, stack.signature, rules)
        )
        return Result(as_json, placement.issue, _join_reason(placement))

    def _resolve(self, crash: Crash) -> Crash:
        occurred_at = facts.reported_time(crash, UTC, datetime.now(UTC))
        app_version = crash.app_version and normalise(crash.app_version)
        resolved = resolve_all_threads(crash, self._catalog)
        return facts.dated(replace(resolved, app_version=app_version), occurred_at)


class RemoteSymbolicator:
    """The server sees one file at a time, so the crashes that are new to it are grouped here."""

    def __init__(self, server: Client, project: str) -> None:
        self._server, self._project = server, project
        self._grouper = Grouper()
        #: By what its crashes have in common.
        self._groups: dict[str, int] = {}

    def symbolicate(self, file: str, data: bytes) -> Outcome:
        limits = configured_report_limits()
        if len(data) > limits.max_bytes:  # Only its start was read.
            return Outcome(file, [], str(limits.too_large()))
        crashes, detail = match(self._server, self._project, data)
        return Outcome(file, [self._result(crash) for crash in crashes], detail)

    def _result(self, crash: Json) -> Result:
        key, outline = crash["signature"]["key"], _unpacked(crash.pop("outline"))
        if crash["issue"]:
            return Result(crash, self._number(f"issue {crash['issue']}"))
        if not outline:
            return Result(crash, self._number(f"signature {key}"))
        placement = self._grouper.add(key, outline)
        return Result(crash, self._number(f"new {placement.issue}"), _join_reason(placement))

    def _number(self, group: str) -> int:
        return self._groups.setdefault(group, len(self._groups) + 1)


def _unpacked(outline: Json | None) -> Outline | None:
    if not outline:
        return None
    try:
        return Outline.unpack(outline)
    except TypeError:  # A newer server's outline may have fields that are unknown here.
        return None


def _join_reason(placement: Placement) -> str:
    return placement.match.likeness.reason if placement.match else ""
