"""Whatever people and workers do, in any order, the counts stay exact and no crash is lost."""

import random
from contextlib import suppress

import pytest
from django.core.management import CommandError, call_command

from ingest.issues import merging, triage
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete import delete_crash
from ingest.models import Crash, Issue, IssueDay, ProjectFacet, Signature, Tally
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone

FUNCTIONS = ["alpha", "beta", "gamma", "delta"]


@pytest.mark.parametrize("seed", range(4))
def test_random_histories(project, seed):
    chance = random.Random(seed)
    alive = set()

    def arrive():
        frames = chance.sample(FUNCTIONS, chance.randint(0, 3))
        at = f"2026-06-0{chance.randint(1, 2)} {chance.randint(10, 20)}:00:00+0000"
        alive.add(crash(project, tombstone(*frames, os=chance.choice(["15", "16"]), at=at)).pk)

    def some_issue():
        return chance.choice(Issue.objects.order_by("pk"))

    def some_crash():
        return Crash.objects.get(pk=chance.choice(sorted(alive)))

    def change_rules():
        project.skip_patterns = "\n".join(chance.sample(FUNCTIONS, chance.randint(0, 3)))
        project.save()
        watermark = project.latest_serial()
        settle()
        assert not project.traces.exclude(status="processed").exists()
        assert not Issue.objects.filter(serial__gt=watermark).exists()

    def delete():
        if len(alive) > 1:
            gone = some_crash()
            delete_crash(gone)
            alive.remove(gone.pk)

    actions = [
        *[arrive] * 4,
        *[change_rules] * 2,
        delete,
        lambda: merging.merge(some_issue(), [some_issue()], None),
        lambda: merging.unmerge(some_issue(), None),
        lambda: correct_crash(some_crash(), {"os_version": chance.choice(["14", "16"])}),
    ]
    arrive()
    for _ in range(60):
        with suppress(triage.TriageError):
            chance.choice(actions)()
        assert_counts_agree(project)
        assert set(Crash.objects.values_list("pk", flat=True)) == alive
        assert sum(issue.count for issue in Issue.objects.live()) == len(alive)
        assert all(issue.survivor().count for issue in Issue.objects.all())
        assert all(s.home.survivor() == s.issue for s in Signature.objects.all())


def test_recount_finds_and_mends_a_wrong_total(project):
    crash(project, tombstone("decode"))
    Issue.objects.update(count=7)
    IssueDay.objects.all().delete()
    ProjectFacet.objects.update(count=3)
    with pytest.raises(CommandError, match=r"(?s)1 issue rows.*1 issue day rows.*project facet"):
        call_command("recount", "--check")
    call_command("recount")
    assert Issue.objects.get().count == IssueDay.objects.get().count == 1


def test_recount_reports_a_ledger_that_disagrees_with_the_crashes(project):
    crash(project, tombstone("decode"))
    Tally.objects.update(count=2)
    with pytest.raises(CommandError, match="1 ledger rows disagree with the crashes"):
        call_command("recount")
