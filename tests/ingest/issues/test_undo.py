"""Whatever came before, undoing a step gives back the same issues, numbers, states and filings."""

import random
from contextlib import suppress

import pytest
from django.db.models import F

from crashboard.upstream.models import Filing
from ingest.issues import merging, regroup_order, triage
from ingest.issues.joins import reconcile
from ingest.issues.matches import actions
from ingest.issues.refusals import kept_apart_from
from ingest.issues.titles import update_titles
from ingest.models import Activity, Crash, Issue, Match, Signature, Tally, Trace
from ingest.traces import refresh
from symbols.builds.delete import delete_build
from symbols.models import Build
from tests.support import crashy
from tests.support.alike import alike, loosely_alike
from tests.support.crashes import add_build, assert_counts_agree, crash, settle, tombstone
from tests.support.index import assert_index_agrees

FUNCTIONS = ["alpha", "beta", "gamma", "delta"]
DECISIONS = ["resolved", "ignored", "assigned"]
#: With its callers skipped, it gives a weak signature.
MEMCPY = "0000000000051000  /apex/com.android.runtime/lib64/bionic/libc.so (memcpy+8)"


def what_people_see():
    seen = {}
    for issue in Issue.objects.live():
        seen[issue.number] = {
            "title": issue.title,
            "state": (issue.status, issue.resolved_in, issue.resolved_at, issue.regressed_at),
            "assignee": issue.assignee_id,
            "count": issue.count,
            "crashes": set(issue.crashes.values_list("pk", flat=True)),
            "filings": set(issue.filings.values_list("pk", "reference", "state", "workaround")),
            "comments": set(issue.history().filter(kind="comment").values_list("text", flat=True)),
        }
    return seen


class History:
    """Random things that happen to a project. A step that can be undone returns its undoing."""

    def __init__(self, project, people, seed):
        self.project, self.people, self.chance = project, people, random.Random(seed)
        #: Pairs of issues whose match a person refused, and that nobody has merged since.
        self.refused = set()

    def some_issue(self):
        return self.chance.choice(Issue.objects.live().order_by("pk"))

    def arrive(self):
        at = self.chance.choice(["2026-06-15 10:00:00+0000", None])
        frames = self.chance.sample(FUNCTIONS, self.chance.randint(1, 3))
        text = tombstone(*self.chance.choice([[], [MEMCPY]]), *frames, at=at)
        crash(self.project, text, app_version=self.chance.choice(["1.0", "3.0"]))

    def arrive_without_symbols(self):
        top, *callers = crashy.PCS[self.chance.randint(0, 1) :]
        pcs = [top + self.chance.choice([0, 4]), *callers]
        crash(self.project, crashy.tombstone(pcs, pid=self.chance.randrange(1, 10**6)))

    def arrive_alike(self):
        at = self.chance.choice(["2026-06-15 10:00:00+0000", None])
        release, callers = (
            self.chance.randrange(8),
            self.chance.choice([FUNCTIONS, FUNCTIONS[::-1]]),
        )
        text = self.chance.choice([alike(release, callers, at=at), loosely_alike(release, at=at)])
        self.project.joins_similar_stacks = self.chance.random() < 0.7
        self.project.save()
        crash(self.project, text, app_version=self.chance.choice(["1.0", "3.0"]))

    def some_match(self, state):
        return self.chance.choice(Match.objects.filter(state=state).order_by("pk"))

    def accept(self):
        actions.accept(self.some_match("suggested"), None)

    def dismiss(self):
        match = self.some_match("suggested")
        actions.dismiss(match, None)
        self.refused.add((match.issue_id, match.other_id))

    def undo_join(self):
        match = self.some_match("joined")
        left = actions.undo(match, None)
        if (
            match.on_arrival
            and not left.merged.exists()
            and not left.activities.filter(kind__in=DECISIONS)
        ):
            assert (left.status, left.assignee) == ("open", None)
        self.refused.add((match.issue_id, match.other_id))

    def together(self, pair):
        return len({issue.survivor() for issue in Issue.objects.filter(pk__in=pair)}) == 1

    def decide(self):
        status, version = self.chance.choice(
            [("open", ""), ("ignored", ""), ("resolved", ""), ("resolved", "2.0")]
        )
        triage.set_status(self.some_issue(), status, None, resolved_in=version)

    def assign(self):
        issue = self.some_issue()
        triage.assign(issue, self.chance.choice([None, *self.people]), None)
        return lambda: triage.assign(issue, issue.assignee, None)

    def comment(self):
        triage.comment(self.some_issue(), f"Comment {Activity.objects.count()}", None)

    def file_upstream(self):
        issue, reference = self.some_issue(), self.chance.choice(["FB1000001", "FB1000002"])
        if not issue.filings.filter(reference=reference).exists():
            state = self.chance.choice(Filing.State.values)
            Filing.objects.update_or_create(
                home=issue, reference=reference, defaults={"issue": issue, "state": state}
            )

    def merge(self):
        target, other = self.some_issue(), self.some_issue()
        merging.merge(target, [other], None)
        self.refused = {pair for pair in self.refused if not self.together(pair)}
        return lambda: merging.unmerge(other, None)

    def unmerge(self):
        holder = self.chance.choice(
            Issue.objects.live().filter(merged__isnull=False).order_by("pk")
        )
        member = self.chance.choice(merging.undoable(holder))
        leaving = Issue.objects.filter(pk__in=member.family())
        was_covered = leaving.exclude(status_covered_by=None, assignee_covered_by=None).exists()
        signatures = Signature.objects.count()
        merging.unmerge(member, None)
        # Merging again is a new decision, in which an earlier one on both no longer counts.
        # Nor does it make one signature of two.
        if was_covered or signatures != Signature.objects.count():
            return None
        return lambda: merging.merge(holder, [member], None)

    def change_patterns(self):
        old = self.project.skip_patterns, self.project.prefix_patterns
        skipped = self.chance.sample([*FUNCTIONS, "module:libvendor.so"], self.chance.randint(0, 5))
        prefixes = self.chance.sample(FUNCTIONS, self.chance.randint(0, 1))
        self.set_patterns("\n".join(skipped), "\n".join(prefixes))
        return lambda: self.set_patterns(*old)

    def set_patterns(self, skip, prefix):
        self.project.skip_patterns, self.project.prefix_patterns = skip, prefix
        self.project.save()

    def toggle_build(self):
        """Symbols make and end joins, which deleting them does not undo."""
        joins = Match.objects.joined().filter(trace__modules__name="libcrashy.so")
        had_joins = joins.exists()
        if build := Build.objects.first():
            delete_build(build)
        else:
            add_build(crashy.UNSTRIPPED)
        return None if had_joins or joins.exists() else self.toggle_build_without_joining

    def toggle_build_without_joining(self):
        self.project.joins_similar_stacks = False
        self.project.save()
        self.toggle_build()

    def take_a_step(self):
        steps = [
            *[self.arrive, self.decide, self.change_patterns] * 3,
            *[self.merge, self.unmerge, self.arrive_without_symbols] * 2,
            *[self.arrive_alike] * 3,
            *(self.accept, self.dismiss, self.undo_join),
            *(self.assign, self.assign, self.comment, self.file_upstream, self.toggle_build),
        ]
        with suppress(triage.TriageError, IndexError):  # There may be nothing to choose from.
            return self.chance.choice(steps)()


@pytest.mark.parametrize("seed", range(6))
def test_undoing_a_step_gives_back_what_was_there(project, member, admin, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr(regroup_order, "STEP_PARTS", 1)
    if seed % 3 == 2:
        monkeypatch.setattr(refresh, "BATCH_SIZE", 2)
    history = History(project, [member, admin], seed)
    for _ in range(6):
        history.arrive()
        history.arrive_alike()

    undone = 0
    for _ in range(50):
        before = what_people_see()
        undo = history.take_a_step()
        settle()
        assert_consistent(project)
        assert not any(map(history.together, history.refused))
        if undo and history.chance.random() < 0.6:
            undo()
            settle()
            assert what_people_see() == before
            undone += 1
    assert undone


def assert_consistent(project):
    assert not Trace.objects.exclude(status=Trace.Status.PROCESSED).exists()
    assert_counts_agree(project)
    assert_index_agrees(project)
    assert not Tally.objects.exclude(issue=F("trace__signature__issue")).exists()
    assert not Crash.objects.filter(issue__merged_into__isnull=False).exists()
    assert not Issue.objects.filter(merged_into=None, count=0).exists()
    assert_matches_agree()
    update_titles(Issue.objects.values_list("pk", flat=True))  # A new crash does not do this.
    seen = what_people_see()
    reconcile(Issue.objects.values_list("pk", flat=True))
    assert what_people_see() == seen


def assert_matches_agree():
    joined = Issue.objects.filter(is_matched=True, merged_into__isnull=False)
    assert {match.issue for match in Match.objects.joined()} == set(joined)
    assert not Issue.objects.filter(is_matched=True, merged_into=None).exists()
    pairs = []
    for match in Match.objects.suggested():
        assert match.trace.signature.issue == match.issue
        assert match.other_trace.signature.issue == match.other
        assert match.other_id < match.issue_id
        assert match.other_id not in kept_apart_from(match.issue_id)
        pairs.append((match.issue_id, match.other_id))
    assert len(pairs) == len(set(pairs))
