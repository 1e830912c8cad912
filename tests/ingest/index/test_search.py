"""Finding candidates in the database."""

from random import Random

from ingest.grouping.matching import MAX_CANDIDATES, MAX_POSTINGS, Grouper
from ingest.index.search import find_candidates, load_outlines
from ingest.maintenance.delete import delete_issue
from ingest.models import Change, IndexEntry, Project, Signature
from tests.support.crashes import crash, tombstone, upload


def store(project, stacks):
    """Store each stack, and return the project's indexed signatures, oldest first."""
    upload(project, "".join(tombstone(*stack) for stack in stacks))
    ids = Signature.objects.filter(project=project).values_list("pk", flat=True)
    return sorted(load_outlines(ids).values())


def skewed_stacks(count):
    chance, callers = Random(1), range(1, 60)
    for number in range(count):
        drawn = chance.choices(callers, [1 / rank for rank in callers], k=5)
        yield [f"site{number}", *(f"caller{rank}" for rank in drawn)]


def test_the_database_chooses_as_the_grouper_does_wherever_a_batch_begins(project):
    stored = store(project, skewed_stacks(3 * MAX_POSTINGS))
    grouper, expected = Grouper(), []
    for each in stored:
        expected.append({candidate.signature for candidate in grouper.candidates(each.outline)})
        grouper.add(str(each.signature_id), each.outline)
    assert len(expected[-1]) == MAX_CANDIDATES

    numbers = {each.signature_id: number for number, each in enumerate(stored)}
    for start in (len(stored) - 1, MAX_POSTINGS - 5, 0):
        IndexEntry.objects.filter(pk__gte=stored[start].signature_id).delete()
        batch = [each.outline for each in stored[start:]]
        chosen = []
        for found in find_candidates(project.pk, batch):
            earlier = {start + position for position in found.earlier}
            chosen.append(earlier | {numbers[each.signature_id] for each in found.stored})
        assert chosen == expected[start:]


def test_an_old_signature_is_found_by_a_rare_term_under_a_flood_of_common_ones(project):
    callers = ["step", "run", "dispatch", "poll", "serve"]
    flood = [[f"site{number}", *callers] for number in range(2 * MAX_POSTINGS)]
    old, *_, new = store(project, [["decode", *callers], *flood, ["peek", "decode", *callers]])
    (found,) = find_candidates(project.pk, [new.outline])
    assert found.stored[:2] == [new, old]


def test_a_batch_takes_two_queries(project, django_assert_num_queries):
    outlines = [each.outline for each in store(project, skewed_stacks(40))]
    with django_assert_num_queries(2):
        find_candidates(project.pk, outlines * 5)


def test_other_projects_and_issues_that_are_being_deleted_are_not_found(project, monkeypatch):
    (ours,) = store(project, [["decode", "play"]])
    other = Project.objects.create(name="Other", slug="other")
    doomed = crash(other, tombstone("decode", "play")).issue
    assert find_candidates(project.pk, [ours.outline])[0].stored == [ours]

    monkeypatch.setattr("ingest.changes.advance", lambda *_: None)
    delete_issue(doomed)
    assert Change.objects.exists()
    assert find_candidates(other.pk, [ours.outline])[0].stored == []
