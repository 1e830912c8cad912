"""Dividing an issue whose traces no longer have one key.

Every trace has a home: the issue that it belongs to apart from merges and joins. A home follows
its traces to their new key. If they get several, one part keeps it and each other part is split
off as a new issue, which starts with the same decisions.

Call these inside `Project.locked`, before the traces move.
"""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field

from django.db.models import Min, Q, Sum

from ingest.issues import decisions
from ingest.issues.family import Family
from ingest.issues.signals import split_off
from ingest.models import Activity, Issue, Project, Signature, Trace
from symbols.base.batches import grouped


@dataclass
class Part:
    """The traces of one home that get one key."""

    home: Issue
    key: str
    #: The lowest among its traces.
    serial: int
    crashes: int = 0
    #: Empty for the part that stays, which may be of any size.
    trace_ids: list[int] = field(default_factory=list)


class Division:
    """The traces of one signature, some of which are about to leave it."""

    def __init__(
        self, project: Project, source: Signature, new_keys: Mapping[int, str], now: Collection[int]
    ) -> None:
        """Take the key that each trace of the batch gets, and the traces that move in this step."""
        self.project, self.source, self.now = project, source, set(now)
        named = source.traces.filter(home__isnull=False).values("home")
        self.homes = Issue.objects.filter(Q(pk=source.home_id) | Q(pk__in=named)).in_bulk()
        self.parts = self._leaving(new_keys)
        self.leaving_ids = [pk for part in self.parts for pk in part.trace_ids]
        self.parts += self._staying()
        self.parts.sort(key=lambda part: part.serial)
        self.new_issues: list[Issue] = []

    def run(self) -> list[Part]:
        """Give each part its home, and return the parts that move in this step."""
        by_home = grouped(self.parts, lambda part: part.home)
        # An issue that leaves a join takes along the stacks of its kind that arrived meanwhile.
        # One that stays takes none, since this very regrouping may have brought it here.
        takers: dict[str, Issue] = {}
        keepers = {}
        for home in sorted(by_home, key=lambda home: (len(by_home[home]) > 1, home.pk)):
            keeper = keepers[home] = self._keeper(by_home[home], takers)
            if keeper.trace_ids:
                takers.setdefault(keeper.key, home)
        for home, parts in by_home.items():
            others = [part for part in parts if part is not keepers[home]]
            self._divide(keepers[home], others, takers)
        return [part for part in self.parts if self._moves_now(part)]

    def _keeper(self, parts: list[Part], takers: Collection[str]) -> Part:
        """Choose the part that keeps the issue. Of equals, it is the oldest."""

        def claim(part: Part) -> tuple[bool, bool, bool, int]:
            returns = part.key in part.home.former_keys
            stays_vague = self.source.weak and not part.trace_ids
            return returns, stays_vague, part.key not in takers, part.crashes

        return max(parts, key=claim)

    def _divide(self, keeper: Part, others: list[Part], takers: Mapping[str, Issue]) -> None:
        left_behind = []
        for part in others:
            if part.key in takers:
                self._give(part, takers[part.key])
            elif self._moves_now(part):
                self._give(part, self._split_off_earlier(part) or self._split_off(part))
            else:
                left_behind.append(part)
        if not self._moves_now(keeper):
            return
        if left_behind:
            issue = self._split_off(left_behind[0])
            for part in left_behind:
                self._give(part, issue)
        home, source = keeper.home, self.source
        old_key = source.key if source.split_id else source.signed_key
        home.former_keys = sorted({*home.former_keys, old_key} - {keeper.key})
        home.save(update_fields=["former_keys"])

    def _moves_now(self, part: Part) -> bool:
        return not self.now.isdisjoint(part.trace_ids)

    def _give(self, part: Part, issue: Issue) -> None:
        traces = self.source.traces
        if part.trace_ids:
            Trace.objects.filter(pk__in=part.trace_ids).update(home=issue)
        else:
            if part.home.pk == self.source.home_id:
                traces.filter(pk__in=self.leaving_ids, home=None).update(home=part.home)
                self.source.home = issue
                self.source.save(update_fields=["home"])
            traces.filter(home=part.home).exclude(pk__in=self.leaving_ids).update(home=issue)
        part.home = issue

    def _split_off(self, part: Part) -> Issue:
        family = Family.of(part.home.survivor())
        decided = decisions.decided_for(family, family.members[part.home.pk])
        issue = Issue.objects.create(
            project=self.project,
            number=next(self.project.take_issue_numbers()),
            created_at=family.survivor.created_at,
            serial=part.serial,
            title=self.source.title,
            separate_keys=part.home.separate_keys,
            **asdict(decisions.own_state(decided)),
            decided_while_weak=decided.decided_while_weak,
            assignee_id=None if self.source.weak else family.survivor.assignee_id,
            # Back in the issue that it came from, it adds nothing to that one's decisions.
            status_covered_by=part.home,
            assignee_covered_by=part.home,
        )
        self.new_issues.append(issue)
        issue.activities.create(kind=Activity.Kind.SPLIT, other=family.survivor)
        if not self.source.weak:
            split_off.send(Issue, home=part.home, part=issue)
        return issue

    def _split_off_earlier(self, part: Part) -> Issue | None:
        """Find the issue that an earlier batch of this regrouping split off for the same key."""
        key = part.home.separate_keys.get(part.key, part.key)
        target = Signature.objects.filter(project=self.project, key=key).first()
        queued = Trace.objects.filter(pk__in=part.trace_ids).aggregate(at=Min("queued_at"))
        if not target or not queued["at"]:
            return None
        candidates = Issue.objects.filter(
            status_covered_by=part.home,
            activities__kind=Activity.Kind.SPLIT,
            activities__created_at__gte=queued["at"],
        )
        named = Trace.objects.filter(signature=target, home__in=candidates).values("home")
        return candidates.filter(Q(pk=target.home_id) | Q(pk__in=named)).first()

    def _leaving(self, new_keys: Mapping[int, str]) -> list[Part]:
        parts: dict[tuple[int, str], Part] = {}
        ids = [pk for pk, key in new_keys.items() if key != self.source.signed_key]
        traces = self.source.traces.filter(pk__in=ids).order_by("serial")
        for pk, home_id, serial, count in traces.values_list("pk", "home", "serial", "count"):
            home, key = self._home(home_id), new_keys[pk]
            part = parts.setdefault((home.pk, key), Part(home, key, serial))
            part.trace_ids.append(pk)
            part.crashes += count
        return list(parts.values())

    def _staying(self) -> list[Part]:
        parts: dict[int, Part] = {}
        traces = self.source.traces.exclude(pk__in=self.leaving_ids).values_list("home")
        rows = traces.annotate(first=Min("serial"), total=Sum("count")).order_by("first")
        for home_id, serial, count in rows:
            home = self._home(home_id)
            part = parts.setdefault(home.pk, Part(home, self.source.signed_key, serial))
            part.crashes += count
        return list(parts.values())

    def _home(self, home_id: int | None) -> Issue:
        return self.homes[home_id or self.source.home_id]
