"""Findings about the OS's own code in the stack."""

from crashboard.upstream.findings.calls import default_calls
from crashboard.upstream.findings.evidence import Finding
from ingest.crash import Crash
from ingest.grouping import is_system
from ingest.grouping.calls import blamed_frames
from ingest.grouping.libraries import is_gpu_driver


def gpu_driver(crash: Crash) -> Finding | None:
    for call in default_calls(crash):
        if is_gpu_driver(call.frame.module):
            text = "The crash is inside the GPU driver, though its caller may be at fault."
            evidence = f"Frame {call.position} is in {call.frame.module}."
            return Finding("gpu_driver", text, True, evidence)
        if call.is_accountable and call.is_located:
            break
    return None


def system_only(crash: Crash) -> Finding | None:
    frames = blamed_frames(crash)
    calls = default_calls(crash)
    if not all(map(is_system, frames)) or not any(call.is_accountable for call in calls):
        return None
    modules = list(dict.fromkeys(frame.module for frame in frames if frame.module))
    text = "Every listed frame is in the OS's own libraries; none is the app's."
    evidence = f"The frames are in {', '.join(modules[:6])}{' and more' if modules[6:] else ''}."
    return Finding("system_only", text, True, evidence)
