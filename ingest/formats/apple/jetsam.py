"""Jetsam events, in which the kernel lists all processes after killing some to free memory.

Only the process that was killed is kept, since the list shows what else its user was doing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ingest.crash import Addressing, Crash, Kind, Platform, Termination
from ingest.formats.fields.identity import apple_identity
from ingest.formats.fields.os_versions import set_os
from ingest.formats.fields.times import set_time
from ingest.formats.unwrap import Document
from ingest.formats.unwrap.embedded_json import Node

KEYS = ("largestProcess", "memoryStatus", "rpages")
MARKERS = ("Largest process:",)

# Page Size: 16384       up to iOS 8, as text
FIELD = re.compile(
    r"(?P<key>Incident Identifier|Hardware Model|OS Version|Date|Page Size):\s++(?P<value>.+)"
)
# Notes <2ccb94f2...> 0.248  4255  0  -  5597  50  [per-process-limit] (frontmost) (resume)
# Notes <2ccb94f2...>    4255 (jettisoned) (active)
ROW = re.compile(
    r"(?P<name>[^<]{1,80}+)<[0-9a-f]{32}>\s++(?:\d++\.\d++\s++)?(?P<pages>\d{1,12}+)"
    r"[\s\d-]*+(?:\[(?P<reason>[a-z-]{1,40}+)\])?(?P<states>.*)"
)
STATE = re.compile(r"\((?P<state>[a-z ]{1,20}+)\)")
#: Of the text reports that state none.
OLD_PAGE_SIZE = 4096
# Some of the system's processes lack the state "daemon".
# SpringBoard     com.apple.WebKit.WebContent
SYSTEM_PROCESS = re.compile(r"SpringBoard$|WindowServer$|com\.apple\.")
# backboardd
DAEMON = re.compile(r"[a-z_]{3,40}d")
MAX_REASON = 40

ONLY_DAEMONS = (
    "This is a jetsam event in which the system ended only its own background processes, to free "
    "memory. No app was killed, so it is not a crash."
)
SEVERAL_APPS = (
    "This is a jetsam event in which the system ended several apps in the background, and it does "
    "not say which is yours. Delete the others from its list of processes, and upload it again."
)


@dataclass(slots=True)
class Victim:
    name: str | None
    reason: str
    states: list[str]
    pages: int | None
    pid: int | None = None

    @property
    def in_foreground(self) -> bool:
        return "frontmost" in self.states

    @property
    def is_app(self) -> bool:
        name = self.name or ""
        if "daemon" in self.states or SYSTEM_PROCESS.match(name):
            return False
        return self.in_foreground or "suspended" in self.states or not DAEMON.fullmatch(name)


@dataclass(slots=True)
class Event:
    incident: str | None = None
    device: str | None = None
    os_version: str | None = None
    time: str | None = None
    page_size: int | None = None
    victims: list[Victim] = field(default_factory=list)


def read(document: Document) -> Iterator[Crash]:
    for event in (*_json_events(document), *_text_events(document)):
        apps = [victim for victim in event.victims if victim.is_app]
        if victim := _subject(apps):
            yield _crash(event, victim)
        elif event.victims:
            document.refusal = SEVERAL_APPS if apps else ONLY_DAEMONS


def _subject(apps: list[Victim]) -> Victim | None:
    """Choose the app that the event is about. Others were only cleared out of its way."""
    suspects = (
        [app for app in apps if app.in_foreground]
        or [app for app in apps if app.reason == Termination.OWN_LIMIT]
        or (apps if len(apps) == 1 else [])
    )
    return max(suspects, key=lambda app: app.pages or 0, default=None)


def _crash(event: Event, victim: Victim) -> Crash:
    crash = Crash("jetsam", Addressing.LOADED, Platform.APPLE, Kind.MEMORY)
    crash.process, crash.pid, crash.device = victim.name, victim.pid, event.device
    set_os(crash, event.os_version)
    set_time(crash, event.time)
    crash.termination = Termination(
        namespace="JETSAM",
        reason=victim.reason[:MAX_REASON],
        in_foreground=victim.in_foreground if victim.states else None,
        footprint=victim.pages * event.page_size if victim.pages and event.page_size else None,
    )
    crash.identity = apple_identity(crash, event.incident)
    return crash


def _json_events(document: Document) -> list[Event]:
    """A process's entry is an object of its own, so an excerpt of the list is read too."""
    events = [Event()]
    metadata = Node()
    for report in document.objects:
        node = report.node
        if node["memoryStatus"] or node["largestProcess"]:
            events.append(_json_event(node, metadata))
            metadata = Node()
        elif node["bug_type"]:
            metadata = node
        elif node["rpages"] and (reason := node["reason"].text):
            states = [state.text or "" for state in node["states"]]
            pages, pid = node["rpages"].number, node["pid"].number
            events[-1].victims.append(Victim(node["name"].text, reason, states, pages, pid))
    return events


def _json_event(body: Node, metadata: Node) -> Event:
    return Event(
        incident=body["incident"].text or metadata["incident_id"].text,
        device=body["product"].text,
        os_version=body["build"].text or metadata["os_version"].text,
        time=body["date"].text or metadata["timestamp"].text,
        page_size=body["memoryStatus"]["pageSize"].number,
    )


def _text_events(document: Document) -> list[Event]:
    if not document.has_any(MARKERS):
        return []
    events: list[Event] = []
    header: dict[str, str] = {}
    for line in document.unread():
        if stated := FIELD.match(line.text):
            header[stated["key"]] = stated["value"]
        elif line.text.startswith(MARKERS):
            events.append(_text_event(header))
            header = {}
        elif events and (row := ROW.match(line.text)):
            line.is_read = True
            if victim := _text_victim(row):
                events[-1].victims.append(victim)
    return events


def _text_event(header: dict[str, str]) -> Event:
    return Event(
        incident=header.get("Incident Identifier"),
        device=header.get("Hardware Model"),
        os_version=header.get("OS Version"),
        time=header.get("Date"),
        page_size=Node(header.get("Page Size")).number or OLD_PAGE_SIZE,
    )


def _text_victim(row: re.Match[str]) -> Victim | None:
    states = STATE.findall(row["states"])
    reason = row["reason"]
    if "jettisoned" in states:  # up to iOS 5, which also called the frontmost app "active"
        reason, states = "jettisoned", ["frontmost"] if "active" in states else []
    return Victim(row["name"].strip(), reason, states, int(row["pages"])) if reason else None
