"""Giving Java and Kotlin frames and exceptions their real names, from an R8 mapping."""

from ingest.crash import Crash, Frame, FrameStatus, InlinedCall, Language
from ingest.grouping import is_system
from symbols.lookup import advice
from symbols.lookup.match import Catalog
from symbols.lookup.retrace import JavaFrame, Retraced, Retracer


def remap_stack(frames: list[Frame], catalog: Catalog, thrown: str | None = None) -> None:
    """Fill in a stack's Java frames in place. `thrown` is the exception that its top threw."""
    callee = None
    for frame in frames:
        if frame.language is not Language.JAVA:
            callee = thrown = None
            continue
        class_name, _, method = (frame.raw_function or frame.function or "").rpartition(".")
        reported = JavaFrame(class_name, method, frame.line, frame.file)
        frame.status = FrameStatus.REPORTED if frame.function else FrameStatus.UNKNOWN
        if not frame.function:
            frame.reason = advice.MANAGED_CODE
        elif retracer := _retracer(frame, catalog):
            if retraced := retracer.frame(reported, callee=callee, thrown=thrown):
                _apply(frame, retraced)
        elif frame.build_id and not is_system(frame):
            frame.status = FrameStatus.MISSING_BUILD
            frame.reason = advice.missing_mapping(frame.build_id)
        callee, thrown = reported, None


def remap_exceptions(crash: Crash, catalog: Catalog) -> None:
    """Rename a resolved crash's exception and causes in place, by the mapping of its frames."""
    frames = [*crash.frames, *crash.exception_frames]
    mapped = next((f for f in frames if f.language is Language.JAVA and f.build_id), None)
    retracer = _retracer(mapped, catalog) if mapped else None
    if not retracer:
        return
    crash.real_classes = {}
    for text in [crash.exception or "", *crash.causes]:
        obfuscated = text.partition(":")[0]
        if real := retracer.class_name(obfuscated):
            crash.real_classes[obfuscated] = real
    rename_exceptions(crash)


def rename_exceptions(crash: Crash) -> None:
    """Apply `real_classes` in place, to the exception and to causes such as "a.b.c: No track"."""
    if crash.exception:
        crash.exception = crash.real_classes.get(crash.exception, crash.exception)
    causes = []
    for cause in crash.causes:
        exception, colon, message = cause.partition(":")
        causes.append(crash.real_classes.get(exception, exception) + colon + message)
    crash.causes = causes


def _retracer(frame: Frame, catalog: Catalog) -> Retracer | None:
    image = catalog.image(frame.build_id) if frame.build_id else None
    return image.retracer if image else None


def _apply(frame: Frame, retraced: Retraced) -> None:
    *inlined, outermost = retraced.calls
    frame.function, frame.file, frame.line = outermost
    frame.inlined = [InlinedCall(*call) for call in inlined]
    frame.status = FrameStatus.RESOLVED
    if retraced.candidates:
        frame.status = FrameStatus.AMBIGUOUS
        frame.reason = advice.ambiguous_method(retraced.candidates)
