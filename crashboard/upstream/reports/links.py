"""For each owner, the links that search its tracker and file a report there."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from crashboard.upstream.owner_rules import IN_HOUSE, Kind
from crashboard.upstream.owners import Owner
from crashboard.upstream.owners.names import Unit
from crashboard.upstream.reports import markup
from crashboard.upstream.reports.content import Report
from crashboard.upstream.reports.privacy import scrub
from crashboard.upstream.trackers import Body, Tracker

#: GitHub refuses about 8,000 bytes, and its sign-in redirect encodes the link once more.
MAX_URL_BYTES = 6_000
#: Other sections give way before the stack is cut shorter than this.
MIN_FRAMES = 5
#: A shorter name, such as `init`, is searched for with its class.
MIN_BARE_NAME = 12

# Player.start(at:) {closure}    Pool::run::{closure}
_NAME_SUFFIX = re.compile(r"(?: |::)\{closure\}.*|\(.*")


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    reason: str
    kind: Kind
    url: str | None = None
    search_url: str | None = None
    #: Whether `url` carries the report, and whether it had to be shortened for that.
    prefilled: bool = False
    cut: bool = False
    checklist: tuple[str, ...] = ()
    advice: str = ""
    #: Of unidentified code or an unlisted package: what an admin can record an owner for.
    unit: Unit | None = None

    @property
    def is_in_house(self) -> bool:
        return self.kind in IN_HOUSE


def target(owner: Owner, report: Report) -> Target:
    tracker = owner.tracker
    if tracker is None:
        return Target(owner.name, owner.reason, owner.kind, advice=owner.advice, unit=owner.unit)
    body = _fitting_body(tracker, report)
    term = _search_term(owner)
    return Target(
        name=owner.name,
        reason=owner.reason,
        kind=owner.kind,
        url=_url(tracker, report, body) or None,
        search_url=tracker.search_url(term) if term else None,
        prefilled=bool(body),
        cut=bool(body) and body != report.body(tracker.body),
        checklist=tracker.checklist,
        advice=owner.advice,
        unit=owner.unit,
    )


def _fitting_body(tracker: Tracker, report: Report) -> str:
    """Return the longest report whose link fits, cut at a whole frame; "" if none does."""
    if tracker.body is Body.NONE:
        return ""
    whole = report.body(tracker.body)
    if len(_url(tracker, report, whole)) <= MAX_URL_BYTES:
        return whole
    for brief, fewest in ((False, MIN_FRAMES), (True, 1)):
        frames = _frames_that_fit(tracker, report, brief)
        if frames >= fewest:
            return report.body(tracker.body, frames, brief)
    return ""


def _frames_that_fit(tracker: Tracker, report: Report, brief: bool) -> int:
    def size(frames: int) -> int:
        return len(_url(tracker, report, report.body(tracker.body, frames, brief)))

    return bisect_right(range(1, report.frame_count + 1), MAX_URL_BYTES, key=size)


def _url(tracker: Tracker, report: Report, body: str) -> str:
    extras = {
        "os": report.os_label[:40],
        "device": report.device[:60],
        "summary": report.title[:100],
    }
    inert = {name: markup.inert_title(text) for name, text in extras.items()}
    return tracker.new_url(report.title, body, inert)


def _search_term(owner: Owner) -> str:
    """Return one function's name as others would have pasted it, or else the library's."""
    if not owner.function:
        return owner.module or ""
    name = scrub(_NAME_SUFFIX.sub("", owner.function))
    scopes = name.split("::")
    return scopes[-1] if len(scopes[-1]) >= MIN_BARE_NAME else "::".join(scopes[-2:])
