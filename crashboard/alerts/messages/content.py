"""What a message says to people, in whichever service they read it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import quote

from crashboard.alerts.models import Delivery, Event
from crashboard.digests.mail import entries, sections
from crashboard.display.wording import joined, one_line, plural
from crashboard.web import links
from ingest.models import Issue

#: The lengths to which lines are cut, one after the other, until a message fits its service.
LINE_WIDTHS = (400, 200, 100, 50)
MAX_LISTED = 5
MAX_RELEASES = 3
DOT = " · "
#: What a summary counts, most pressing first, in the singular and the plural.
NOUNS: dict[str, tuple[str, str]] = {
    Event.RELEASE_WORSE: ("worse release", "worse releases"),
    Event.SPIKE: ("spike", "spikes"),
    Event.REGRESSED: ("regression", "regressions"),
    Event.NEW: ("new issue", "new issues"),
    Event.MENTIONED: ("mention", "mentions"),
    Event.ASSIGNED: ("issue assigned to you", "issues assigned to you"),
}


@dataclass(frozen=True, slots=True)
class Item:
    """An issue or a release. Anyone who can crash the app can write its title and lines."""

    title: str
    lines: list[str]
    url: str

    def cut_to(self, width: int) -> "Item":
        lines = [one_line(line, width) for line in self.lines if line]
        return Item(one_line(self.title, width), lines, self.url)


@dataclass(frozen=True, slots=True)
class Message:
    #: Only Crashboard's own words and numbers, so it needs no escaping.
    heading: str
    project_name: str
    items: list[Item]
    #: Where to find the alerts that a summary does not list.
    more_url: str = ""
    #: A person's words, which only mail shows.
    quote: str = ""

    @property
    def headline(self) -> str:
        if len(self.items) != 1:
            return self.heading
        return one_line(f"{self.heading}: {self.items[0].title}", 160)

    def shorter_versions(self) -> Iterator["Message"]:
        """Yield the message with its texts as printable lines, and then shorter versions of it."""
        for width in LINE_WIDTHS:
            items = [item.cut_to(width) for item in self.items]
            yield replace(self, items=items)
        while items:
            items = items[:-1]
            yield replace(self, items=items)


def describe(alerts: Sequence[Delivery]) -> Message:
    """Describe one alert in full, or several as a summary."""
    project = alerts[0].channel.project
    name = one_line(project.name, 100)
    issues_url = links.absolute("issues", project.slug)
    if len(alerts) > 1:
        listed = [_brief_item(alert, issues_url) for alert in by_urgency(alerts)[:MAX_LISTED]]
        return Message(_counted(alerts), name, listed, more_url=issues_url)
    (alert,) = alerts
    heading = Event(alert.event).label
    return Message(heading, name, [_full_item(alert, issues_url)], quote=alert.quote)


def by_urgency(alerts: Sequence[Delivery]) -> list[Delivery]:
    events = list(NOUNS)

    def rank(alert: Delivery) -> tuple[int, int]:
        return events.index(alert.event), -alert.issue.count if alert.issue else 0

    return sorted(alerts, key=rank)


def _counted(alerts: Sequence[Delivery]) -> str:
    counts = Counter(alert.event for alert in alerts)
    parts = [plural(counts[event], *nouns) for event, nouns in NOUNS.items() if counts[event]]
    return ", ".join(parts)


def _brief_item(alert: Delivery, issues_url: str) -> Item:
    facts = [Event(alert.event).label, _crashes(alert.issue) if alert.issue else "", alert.note]
    return Item(_title(alert), [joined(DOT, *facts)], _url(alert, issues_url))


def _full_item(alert: Delivery, issues_url: str) -> Item:
    lines = [alert.note]
    if alert.event == Event.TEST:
        lines = [f"It gets these alerts: {', '.join(alert.channel.event_labels).lower()}."]
    elif alert.issue:
        lines += _issue_lines(alert.issue, alert.release)
    return Item(_title(alert), lines, _url(alert, issues_url))


def _title(alert: Delivery) -> str:
    if alert.issue:
        return f"{alert.issue.short_id} {alert.issue.title}"
    return "This channel works" if alert.event == Event.TEST else f"Release {alert.release}"


def _url(alert: Delivery, issues_url: str) -> str:
    if alert.link:
        # A version in the link may hold "@", "*" or ")", which URLs allow and Markdown acts on.
        return quote(alert.link, safe=":/?=&#%[]")
    return links.absolute("issue", alert.issue.pk) if alert.issue else issues_url


def _issue_lines(issue: Issue, release: str) -> list[str]:
    (entry,) = entries.describe([sections.Item(issue)])
    lines = [joined(DOT, _crashes(issue), entry.kind, entry.signal, issue.library, entry.note)]
    facts = {
        "Release": release or _commonest_releases(issue),
        "OS": entry.os_versions,
        "Owner": entry.owner,
    }
    lines += [f"{label}: {value}" for label, value in facts.items() if value]
    for frame in entry.frames:
        place = f" in {frame.module}" if frame.module else ""
        lines.append(f"#{frame.number} {frame.function}{place}")
    return lines


def _crashes(issue: Issue) -> str:
    text = plural(issue.count, "crash", "crashes")
    if issue.installs:
        about = "" if issue.installs_are_exact else "about "
        text = joined(DOT, text, about + plural(issue.installs, "installation"))
    return joined(DOT, text, "crash loop" if issue.is_crash_loop else "")


def _commonest_releases(issue: Issue) -> str:
    rows = issue.releases.filter(count__gt=0).exclude(release="")
    names = []
    for row in rows.order_by("-is_certain", "-count", "release")[: MAX_RELEASES + 1]:
        names.append(f"{row.release} ({'' if row.is_certain else 'possibly '}{row.count:,})")
    shown = ", ".join(names[:MAX_RELEASES])
    return f"{shown} and more" if len(names) > MAX_RELEASES else shown
