"""Storing the facts of crashes: in a shared `Environment`, except for tags with too many values.

A tag with a value for each user would make an environment, a tally and two facets for each, which
outlive retention. Such a key is kept on its crashes alone. Call these inside `Project.locked`.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from django.conf import settings
from django.db.models.functions import Left

from ingest.facts import Facts
from ingest.models import Change, Crash, CrashTag, Environment, Project
from symbols.base.batches import chunked


class StoredFacts(NamedTuple):
    environment_id: int
    #: The environment's facts.
    summed: Facts
    unsummed_tags: list[str]


def find_or_create(project: Project, many: Iterable[Facts]) -> dict[Facts, StoredFacts]:
    distinct = set(many)
    _stop_summing_full_keys(project, distinct)
    summed = {facts: summed_part(project, facts) for facts in distinct}
    ids = Environment.ids_for(summed.values())
    stored = {}
    for facts, part in summed.items():
        unsummed_tags = [tag for tag in facts.tags if tag not in part.tags]
        stored[facts] = StoredFacts(ids[part], part, unsummed_tags)
    return stored


def summed_part(project: Project, facts: Facts) -> Facts:
    tags = tuple(tag for tag in facts.tags if _key(tag) not in project.unsummed_tag_keys)
    return facts if tags == facts.tags else replace(facts, tags=tags)


def add_unsummed_tags(by_crash_id: Mapping[int, StoredFacts]) -> None:
    rows = []
    for crash_id, stored in by_crash_id.items():
        rows += [CrashTag(crash_id=crash_id, tag=tag) for tag in stored.unsummed_tags]
    CrashTag.objects.bulk_create(rows)


def set_facts(project: Project, by_crash: Mapping[Crash, Facts]) -> dict[Facts, StoredFacts]:
    """Replace the tags of stored crashes, and set their environment for the caller to save."""
    stored = find_or_create(project, by_crash.values())
    retagged = {}
    for crash, facts in by_crash.items():
        crash.environment_id = stored[facts].environment_id
        if {row.tag for row in crash.unsummed_tags.all()} != set(stored[facts].unsummed_tags):
            retagged[crash.pk] = stored[facts]
    if retagged:
        CrashTag.objects.filter(crash__in=retagged).delete()
        add_unsummed_tags(retagged)
    return stored


def _stop_summing_full_keys(project: Project, many: Iterable[Facts]) -> None:
    """Find the keys that these facts take past the limit, and start clearing their sums."""
    new_tags: set[str] = set()
    for facts in many:
        new_tags.update(summed_part(project, facts).tags)
    known = project.facets.filter(key="tag")
    for tags in chunked(list(new_tags)):
        new_tags.difference_update(known.filter(value__in=tags).values_list("value", flat=True))

    limit = settings.CRASHBOARD_MAX_TAG_VALUES
    full_keys = []
    for key, new_values in Counter(map(_key, new_tags)).items():
        of_key = known.alias(start=Left("value", len(key) + 1)).filter(start=f"{key}:")
        if of_key[:limit].count() + new_values > limit:
            full_keys.append(key)
    if full_keys:
        project.unsummed_tag_keys = sorted([*project.unsummed_tag_keys, *full_keys])
        project.save(update_fields=["unsummed_tag_keys"])
        Change.start(project.pk, Change.Kind.UPDATE_CRASHES)


def _key(tag: str) -> str:
    return tag.partition(":")[0]
