"""Whatever came before, a split undoes exactly, and regrouping never puts its sides together."""

from contextlib import suppress

import pytest

from ingest.issues import triage
from ingest.issues.variants import listing, moves, splitting
from ingest.models import Issue
from tests.ingest.issues.test_undo import FUNCTIONS, History, assert_consistent, what_people_see
from tests.support.crashes import crash, settle
from tests.support.sites import at_line


class HistoryWithSplits(History):
    def arrive(self):
        function, caller, deeper = self.chance.sample(FUNCTIONS, 3)
        text = at_line(self.chance.randint(1, 2), caller, function=function, deeper=deeper)
        crash(self.project, text)

    def split(self):
        several = [i for i in Issue.objects.live().order_by("pk") if listing.variants_of(i)[1:]]
        issue = self.chance.choice(several)
        ids = [variant.id for variant in listing.variants_of(issue)]
        chosen = self.chance.sample(ids, self.chance.randint(1, len(ids) - 1))
        part = splitting.split(issue, chosen, None)
        assert {variant.id for variant in listing.variants_of(part)} == set(chosen)
        assert {variant.id for variant in listing.variants_of(issue)} == set(ids) - set(chosen)
        return lambda: splitting.unsplit(part, None)

    def unsplit(self):
        splitting.unsplit(self.chance.choice(self.project.splits.order_by("pk")).issue, None)

    def take_a_step(self):
        if self.chance.random() < 0.7:
            return super().take_a_step()
        with suppress(triage.TriageError, IndexError):
            return self.chance.choice([self.split, self.split, self.split, self.unsplit])()


@pytest.mark.parametrize("seed", range(2))
def test_splits_among_random_steps(project, member, admin, monkeypatch, seed):
    monkeypatch.setattr(moves, "STEP_TRACES", 1 + seed % 2 * 20)
    history = HistoryWithSplits(project, [member, admin], seed)
    for _ in range(12):
        history.arrive()
    for _ in range(20):
        before, splits = what_people_see(), project.splits.count()
        undo = history.take_a_step()
        settle()
        assert_consistent(project)
        if undo and project.splits.count() > splits and history.chance.random() < 0.5:
            undo()
            settle()
            assert what_people_see() == before
