"""The API's JSON for many crashes, with each distinct stack unpacked and written once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from rest_framework import serializers

from crashboard.serializers.crashes import FrameSerializer
from crashboard.serializers.stored_crashes import CrashMatchSerializer, CrashSerializer
from crashboard.sources.frames import links_of
from ingest.crash import Crash as ParsedCrash
from ingest.issues.matches.queries import matches_of
from ingest.models import Crash, Project

Json = dict[str, Any]


def serialize(crashes: list[Crash], project: Project) -> list[Json]:
    """Take crashes that were loaded `with_stacks`."""
    resolved: dict[int, ParsedCrash] = {}
    for crash in crashes:
        if crash.trace_id not in resolved:
            resolved[crash.trace_id] = crash.trace.resolved
        crash.report = crash.report_from(resolved[crash.trace_id])
    stacks = [[*each.frames, *each.exception_frames] for each in resolved.values()]
    links = links_of(stacks, project)
    context = {"resolved": resolved, "matches": matches_of(crashes), "sources": links}
    return list(_BatchSerializer(crashes, many=True, context=context).data)


class _Stack(serializers.Field[Any, Any, Any, Any]):
    """The frames of a crash, which differ from its trace's only in what the load address moves."""

    def __init__(self) -> None:
        super().__init__(source="*", read_only=True)
        self._by_trace: dict[int, list[Json]] = {}

    def to_representation(self, crash: Crash) -> list[Json]:
        own_frames = getattr(crash.report, str(self.field_name))
        written = []
        for frame, shared in zip(own_frames, self._of_trace(crash.trace_id), strict=True):
            address = None if frame.address is None else hex(frame.address)
            own = {"address": address, "raw_function": frame.raw_function or None}
            written.append(shared | own)
        return written

    def _of_trace(self, trace_id: int) -> list[Json]:
        if trace_id not in self._by_trace:
            frames = getattr(self.context["resolved"][trace_id], str(self.field_name))
            self._by_trace[trace_id] = [self._frame.to_representation(each) for each in frames]
        return self._by_trace[trace_id]

    @cached_property
    def _frame(self) -> FrameSerializer:
        return FrameSerializer(context=self.context)


class _BatchSerializer(CrashSerializer):
    frames = _Stack()  # type: ignore[assignment]
    exception_frames = _Stack()  # type: ignore[assignment]

    def get_match(self, crash: Crash) -> Json | None:
        match = self.context["matches"].get(crash)
        return self._match.to_representation(match) if match else None

    def get_findings(self, crash: Crash) -> Any:
        return self._once(super().get_findings, crash)

    def get_owners(self, crash: Crash) -> Any:
        return self._once(super().get_owners, crash)

    def _once(self, work: Callable[[Crash], Any], crash: Crash) -> Any:
        """The trace is not enough of a key: rules also read a crash's addresses and its OS."""
        key = (work, crash.trace_id, crash.environment_id, repr(crash.details))
        if key not in self._results:
            self._results[key] = work(crash)
        return self._results[key]

    @cached_property
    def _results(self) -> dict[object, Any]:
        return {}

    @cached_property
    def _match(self) -> CrashMatchSerializer:
        return CrashMatchSerializer()
