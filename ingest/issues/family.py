"""An issue together with those that are merged into it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models.functions import Coalesce

from ingest.models import Issue, Signature, Trace

#: Decoding these would take most of the time that loading a large family takes.
_UNUSED = ("former_keys", "separate_keys", "created_at", "first_seen", "last_seen")


@dataclass
class Family:
    survivor: Issue
    #: By id: the survivor, and then the others, oldest first.
    members: dict[int, Issue]

    @classmethod
    def of(cls, survivor: Issue) -> "Family":
        others: list[Issue] = []
        generation = [survivor]
        while generation:
            merged = Issue.including_deleted.filter(merged_into__in=[i.pk for i in generation])
            generation = list(merged.defer(*_UNUSED))
            others += generation
        return cls.from_members(survivor, others)

    @classmethod
    def around(cls, survivor: Issue, home_ids: Collection[int]) -> "Family":
        """Load just enough to tell which decisions apply to these homes, and change nothing by it.

        Of the members that matches put there, who may be thousands, it has only those on the way
        from these homes to the survivor.
        """
        issues = Issue.including_deleted.defer(*_UNUSED)
        members = {survivor.pk: survivor}
        wanted = set(home_ids) - {survivor.pk}
        while wanted:
            found = issues.in_bulk(wanted)
            members |= found
            wanted = {each.merged_into_id for each in found.values() if each.merged_into_id}
            wanted -= members.keys()
        generation = list(members)
        while generation:
            merged = issues.filter(merged_into__in=generation, is_matched__in=[False])
            found = {each.pk: each for each in merged if each.pk not in members}
            members |= found
            generation = list(found)
        return cls.from_members(survivor, list(members.values()))

    @classmethod
    def from_members(cls, survivor: Issue, issues: list[Issue]) -> "Family":
        members = {survivor.pk: survivor}
        for issue in sorted(issues, key=lambda issue: issue.pk):
            members.setdefault(issue.pk, issue)
        return cls(survivor, members)

    @cached_property
    def has_weak_signature(self) -> bool:
        return Signature.objects.filter(issue=self.survivor, weak=True).exists()

    def homes_of(self, trace_ids: Collection[int]) -> dict[int, Issue]:
        """Return the member that each of these traces belongs to."""
        homes = dict.fromkeys(trace_ids, self.survivor)
        if len(self.members) > 1:
            for pk, home_id in home_ids_of(trace_ids).items():
                homes[pk] = self.members.get(home_id, self.survivor)
        return homes


def home_ids_of(trace_ids: Collection[int]) -> dict[int, int]:
    traces = Trace.objects.filter(pk__in=trace_ids)
    return dict(traces.values_list("pk", Coalesce("home", "signature__home")))


def survivor_ids(issue_ids: Collection[int]) -> dict[int, int]:
    """Map each of these issues to the one that holds its crashes now."""
    survivors = {pk: pk for pk in issue_ids}
    while True:
        merged = Issue.including_deleted.filter(pk__in=set(survivors.values()))
        links = dict(merged.exclude(merged_into=None).values_list("pk", "merged_into"))
        if not links:
            return survivors
        survivors = {pk: links.get(at, at) for pk, at in survivors.items()}
