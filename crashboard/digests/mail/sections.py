"""The sections of a digest, for a range of a project's serials. See `Project.take_serials`."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from django.db.models import F, Q, QuerySet

from crashboard.display.wording import plural
from ingest.models import Activity, Issue, IssueOs, Project
from symbols.base.batches import chunked, grouped

#: The most issues that a mail lists, which keeps it under the 102 KB at which Gmail clips.
MAX_NEW = 20
MAX_OTHER = 10
SAMPLE_SIZE = 3


@dataclass(slots=True)
class Item:
    issue: Issue
    regressed: bool = False
    #: The app version that the issue came back in, if it is known.
    regressed_in: str = ""
    #: It was resolved, and regrouping showed a new signature to be the same bug.
    reopened: bool = False
    #: The figures of its latest spike.
    spike: str = ""
    #: The OS versions that it had not been seen on.
    reached: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    #: The singular and plural for counting its issues.
    nouns: tuple[str, str]
    #: The query string of the issue list that shows them all.
    query: str
    items: list[Item]
    total: int

    @property
    def left_out(self) -> int:
        return self.total - len(self.items)

    @property
    def summary(self) -> str:
        return plural(self.total, *self.nouns)


def collect_sections(project: Project, after: int, through: int) -> list[Section]:
    """Return the sections that are not empty. An issue is listed in only one of them."""
    activities = _activities_by_issue(project, after, through)
    known = sorted(_known(activities, after), key=_commonest_first)
    regressed = [item for item in known if item.regressed]
    spiked = [item for item in known if item.spike and not item.regressed]
    others = [item for item in known if not (item.regressed or item.spike)]
    reopened = [item for item in others if item.reopened]
    spread = [item for item in others if item.reached and not item.reopened]
    sections = [
        _section("Spikes", ("spike", "spikes"), spiked),
        _new_section(project, after, through, activities),
        _section("Regressions", ("regression", "regressions"), regressed, "q=is:regressed"),
        _section("Reopened by regrouping", ("reopened issue", "reopened issues"), reopened),
        _section(
            "On a new OS version",
            ("issue on a new OS version", "issues on a new OS version"),
            spread,
        ),
    ]
    return [section for section in sections if section.items]


def sample_sections(project: Project) -> list[Section]:
    """Return the latest issues, to show what a digest looks like while there is no news."""
    items = [Item(issue) for issue in _listed(project).order_by("-serial")[:SAMPLE_SIZE]]
    section = Section("Latest signatures", ("example", "examples"), "", items, len(items))
    return [section] if items else []


def _section(
    title: str, nouns: tuple[str, str], items: list[Item], query: str = "sort=recent"
) -> Section:
    return Section(title, nouns, query, items[:MAX_OTHER], len(items))


def _new_section(
    project: Project, after: int, through: int, activities: dict[Issue, list[Activity]]
) -> Section:
    left = [issue.pk for issue in activities if _has_left_a_join(issue, activities[issue])]
    new = _listed(project).filter(Q(serial__gt=after, serial__lte=through) | Q(pk__in=left))
    commonest = []
    for issue in new.order_by(F("same_day_repeats") - F("count"), "serial")[:MAX_NEW]:
        commonest.append(Item(issue, spike=_latest_spike(activities.get(issue, []))))
    nouns = ("new signature", "new signatures")
    return Section("New signatures", nouns, "sort=new", commonest, new.count())


def _has_left_a_join(issue: Issue, activities: list[Activity]) -> bool:
    """A signature that joined an issue on arrival is announced only if it turns out to be a bug."""
    kinds = (Activity.Kind.UNMERGED, Activity.Kind.SEPARATED)
    return any(each.kind in kinds and each.issue_id == issue.pk for each in activities)


def _commonest_first(item: Item) -> tuple[int, int]:
    """An installation counts once a day, so that a crash loop does not come first."""
    return item.issue.same_day_repeats - item.issue.count, item.issue.pk


def _listed(project: Project) -> QuerySet[Issue]:
    issues = Issue.objects.live().filter(project=project).exclude(status=Issue.Status.IGNORED)
    return issues.select_related("project")


def _activities_by_issue(project: Project, after: int, through: int) -> dict[Issue, list[Activity]]:
    activities = Activity.objects.filter(
        issue__project=project, serial__gt=after, serial__lte=through
    ).select_related("issue__project")
    return grouped(activities.order_by("serial"), lambda activity: activity.issue.survivor())


def _latest_spike(activities: list[Activity]) -> str:
    spikes = [activity.text for activity in activities if activity.kind == Activity.Kind.SPIKE]
    return spikes[-1] if spikes else ""


def _known(by_issue: dict[Issue, list[Activity]], after: int) -> Iterable[Item]:
    """Find what happened to issues that were announced before."""
    issues = [i for i in by_issue if i.serial <= after and i.status != Issue.Status.IGNORED]
    issues = [issue for issue in issues if not _has_left_a_join(issue, by_issue[issue])]
    os_versions = _os_labels(issues)
    for issue in issues:
        spike = _latest_spike(by_issue[issue])
        if issue.status == Issue.Status.RESOLVED:  # Versions from before its fix may still spike.
            yield Item(issue, spike=spike)
            continue
        texts = defaultdict(list)
        for activity in by_issue[issue]:
            texts[activity.kind].append(activity.text)
        regressed_in = texts.get(Activity.Kind.REGRESSED, [])
        labels = dict.fromkeys(texts.get(Activity.Kind.NEW_OS, []))
        # The crash that reached a version may since have been corrected, deleted or split off.
        reached = [label for label in labels if (issue.pk, label) in os_versions]
        reopened = Activity.Kind.JOINED in texts or Activity.Kind.MATCHED in texts
        latest = regressed_in[-1] if regressed_in else ""
        yield Item(issue, bool(regressed_in), latest, reopened, spike, reached)


def _os_labels(issues: list[Issue]) -> set[tuple[int, str]]:
    labels = set()
    for chunk in chunked(issues):
        rows = IssueOs.objects.filter(issue__in=chunk, count__gt=0)
        for issue_id, name, version in rows.values_list("issue", "os_name", "os_version"):
            labels.add((issue_id, f"{name} {version}".strip()))
    return labels
