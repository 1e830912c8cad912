"""An issue together with those that are merged into it."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from django.db.models import QuerySet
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
            generation = list(_issues().filter(merged_into__in=[i.pk for i in generation]))
            others += generation
        return cls.from_members(survivor, others)

    @classmethod
    def around(cls, survivor: Issue, home_ids: Collection[int]) -> "Family":
        """Load just enough to tell which decisions apply to these homes, and change nothing by it.

        Of the members that matches put there, who may be thousands, it has only those on the way
        from these homes to the survivor.
        """
        members = _on_the_way(home_ids, survivor)
        generation = list(members)
        while generation:
            # As "IN (0)", since SQLite would not look "NOT is_matched" up in the index.
            merged = _issues().filter(merged_into__in=generation, is_matched__in=[False])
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


def _issues() -> QuerySet[Issue]:
    return Issue.including_deleted.defer(*_UNUSED)


def _on_the_way(home_ids: Collection[int], survivor: Issue) -> dict[int, Issue]:
    """Load the issues through which these homes redirect to the survivor. Others are left out."""
    loaded = {survivor.pk: survivor}
    wanted = set(home_ids) - {survivor.pk}
    while wanted:
        found = _issues().in_bulk(wanted)
        loaded |= found
        wanted = {each.merged_into_id for each in found.values() if each.merged_into_id}
        wanted -= loaded.keys()

    def leads_there(issue: Issue) -> bool:
        while issue is not survivor and issue.merged_into_id in loaded:
            issue = loaded[issue.merged_into_id]
        return issue is survivor

    return {pk: issue for pk, issue in loaded.items() if leads_there(issue)}
