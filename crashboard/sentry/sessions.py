"""Reading the items `session` and `sessions` as updates for the counters."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta

from crashboard.sentry.discards import Reason
from ingest.facts import EARLIEST, MAX_LENGTH
from ingest.formats.fields.releases import version_of
from ingest.formats.sentry.envelope import Item, json_object
from ingest.formats.unwrap.embedded_json import Node
from ingest.releases.expiry import first_open_day
from ingest.releases.sessions import Group, Outcome, Update
from ingest.versions import release_of
from symbols.base.text import printable

TYPES = ("session", "sessions")
MAX_ITEM_BYTES = 64 * 1024
#: In one envelope. An SDK sends about 100 at most.
MAX_UPDATES = 1_000
#: Of one outcome in one aggregate, which covers a minute of one process.
MAX_AGGREGATED = 1_000_000
#: A clock that is further off than this is wrong, and the request was not merely slow.
CLOCK_SLACK = timedelta(hours=1)
OUTCOMES = {
    "ok": Outcome.HEALTHY,
    "exited": Outcome.HEALTHY,
    "errored": Outcome.HEALTHY,
    "unhandled": Outcome.UNHANDLED,
    "abnormal": Outcome.ABNORMAL,
    "crashed": Outcome.CRASHED,
}


@dataclass(frozen=True, slots=True)
class Origin:
    """What a request says about all of its sessions."""

    project_id: int
    os_name: str
    os_version: str
    received_at: datetime
    #: By the sender's clock.
    sent_at: datetime | None


def read(items: list[Item], origin: Origin, request_id: str) -> list[Update | Reason]:
    """Return an update for each session or aggregate, or why there is none.

    What has no id of its own is known by its place in the request.
    """
    found: list[Update | Reason] = []
    for number, item in enumerate(items):
        found += _read_item(item, origin, f"{request_id}.{number}")
        if len(found) > MAX_UPDATES:
            return [*found[:MAX_UPDATES], Reason.MALFORMED]
    return found


def _read_item(item: Item, origin: Origin, stand_in_id: str) -> list[Update | Reason]:
    payload = Node(json_object(item.payload) if len(item.payload) <= MAX_ITEM_BYTES else None)
    group = Group(
        origin.project_id,
        origin.received_at.date(),
        app_version=release_of(version_of(payload["attrs"]["release"].text) or ""),
        environment=printable((payload["attrs"]["environment"].text or "")[:MAX_LENGTH]),
        os_name=origin.os_name,
        os_version=origin.os_version,
    )
    if item.type == "session":
        identity = (payload["sid"].text or stand_in_id).replace("-", "").lower()
        update = _update(identity, _outcome(payload), payload["started"], group, origin)
        if isinstance(update, Update):
            update = replace(update, install=payload["did"].text or "")
        return [update]
    updates = []
    for number, aggregate in enumerate(payload["aggregates"]):
        identity = f"{stand_in_id}.{number}"
        outcomes = _aggregated_outcomes(aggregate)
        updates.append(_update(identity, outcomes, aggregate["started"], group, origin))
    return updates or [Reason.MALFORMED]


def read_time(value: object) -> datetime | None:
    """Read RFC 3339, or seconds since 1970."""
    try:
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
        return datetime.fromtimestamp(value, UTC) if isinstance(value, int | float) else None
    except (OSError, OverflowError, ValueError):
        return None


def _outcome(session: Node) -> dict[Outcome, int]:
    status = (session["status"].text or "ok").lower()
    is_session = session["sid"] or session["started"]
    return {OUTCOMES[status]: 1} if is_session and status in OUTCOMES else {}


def _aggregated_outcomes(aggregate: Node) -> dict[Outcome, int]:
    outcomes: dict[Outcome, int] = {}
    for status, outcome in OUTCOMES.items():
        if aggregate[status]:
            count = aggregate[status].number
            if count is None or count > MAX_AGGREGATED:
                return {}
            outcomes[outcome] = outcomes.get(outcome, 0) + count
    return outcomes


def _update(
    identity: str, outcomes: dict[Outcome, int], started: Node, group: Group, origin: Origin
) -> Update | Reason:
    if not outcomes:
        return Reason.MALFORMED
    day = _day(read_time(started.value), origin)
    if day < first_open_day():
        return Reason.OLD_SESSION
    return Update(identity, group._replace(day=day), outcomes)


def _day(started: datetime | None, origin: Origin) -> date:
    """Return the day on which a session started, by our clock. In doubt it is today."""
    now = origin.received_at
    if started is None or started < EARLIEST:
        return now.date()
    age = now - started
    if origin.sent_at and origin.sent_at >= started and abs(now - origin.sent_at) > CLOCK_SLACK:
        age = origin.sent_at - started
    return (now - min(max(age, timedelta()), now - EARLIEST)).date()
