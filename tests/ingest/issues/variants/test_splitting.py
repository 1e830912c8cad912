"""Splitting crash sites off an issue holds whatever happens next, until it is undone."""

from datetime import timedelta

import pytest
from django.db.models import F

from crashboard.upstream.models import Filing
from ingest import changes
from ingest.issues import merging, stored_matches, triage
from ingest.issues.matches import actions
from ingest.issues.variants import listing, moves, splitting
from ingest.maintenance.delete import delete_issue
from ingest.maintenance.reprocess import Reprocessing
from ingest.maintenance.retention import apply_retention
from ingest.models import FormerHome, Issue, Project, Split, Trace, Variant
from ingest.traces.outdated import requeue_in_steps
from symbols.builds.delete import delete_build
from symbols.models import Build
from tests.ingest.issues.test_undo import assert_consistent, what_people_see
from tests.support import crashy
from tests.support.crashes import add_build, crash, settle, tombstone
from tests.support.sites import at_line, counts, split_off, store_lines, variants

#: Two instructions of `schedule`, on different lines.
FIRST, SECOND = 0x452C, 0x4554
#: The patched build's code starts this much later.
PATCHED_SHIFT = 0x50


@pytest.fixture(autouse=True)
def ends_consistent(project):
    yield
    settle()
    assert_consistent(project)


def set_patterns(project, skip="", prefix=""):
    project.skip_patterns, project.prefix_patterns = skip, prefix
    project.save()
    settle()


def stripped(project, pc, build_id=crashy.BUILD_ID):
    pid = 1 + project.crashes.count()
    shift = PATCHED_SHIFT if build_id == crashy.PATCHED_ID else 0
    pcs = [each + shift for each in (pc, *crashy.PCS[3:])]
    return crash(project, crashy.tombstone(pcs, build_id, pid=pid))


def holder(stored):
    stored.refresh_from_db()
    return stored.issue


def test_the_new_issue_has_the_sites_crashes_and_gets_later_ones(project, member):
    old = store_lines(project, 42, 43, 42, 43, 42)
    new = split_off(old, ":43", actor=member)
    old.refresh_from_db()
    assert (old.count, new.count) == (3, 2)
    assert old.title == "codec::decode at codec.cpp:42 from Player::play"
    assert new.title == "codec::decode at codec.cpp:43 from Player::play"
    assert [(a.kind, a.other, a.actor) for a in old.history()] == [("split_to", new, member)]
    assert [(a.kind, a.other, a.text) for a in new.history()] == [("split_off", old, new.title)]
    assert [store_lines(project, line) for line in (43, 42, 44)] == [new, old, old]
    assert crash(project, at_line(43, deeper="loop_1", slide=0x4000)).issue == new


def test_it_starts_with_the_old_issues_decisions_and_then_has_its_own(project, member):
    old = store_lines(project, 42, 43)
    triage.set_status(old, "resolved", None, resolved_in="2.0")
    triage.assign(old, member, None)
    Filing.objects.create(home=old, issue=old, reference="FB1000001")
    new = split_off(old, ":43")
    assert (new.status, new.resolved_in, new.assignee) == ("resolved", "2.0", member)
    assert [filing.reference for filing in new.filings.all()] == ["FB1000001"]
    store_lines(project, 43, app_version="2.0")
    assert [Issue.objects.get(pk=i.pk).status for i in (old, new)] == ["resolved", "open"]


@pytest.mark.parametrize("site", [":42", ":43"])
def test_neither_side_is_announced_as_new(project, site):
    old = store_lines(project, 42)
    announced = project.latest_serial()
    store_lines(project, 43)
    split_off(old, site)
    set_patterns(project, prefix="codec::*")
    assert [issue.serial for issue in Issue.objects.live()] == [announced, announced]
    assert project.latest_serial() == announced + 1


def test_undoing_gives_back_what_was_there_and_later_crashes(project):
    old = store_lines(project, 42, 43, 43)
    triage.set_status(old, "ignored", None)
    before = what_people_see()
    new = split_off(old, ":43")
    assert splitting.unsplit(new, None) == old
    assert what_people_see() == before
    assert Issue.objects.get(pk=new.pk).survivor() == old
    assert store_lines(project, 43) == old
    assert (old.signatures.count(), Split.objects.count()) == (1, 0)
    with pytest.raises(triage.TriageError, match="back in it"):
        splitting.unsplit(new, None)


def test_only_some_of_an_issues_own_variants_can_be_chosen(project):
    issue = store_lines(project, 42, 43)
    (foreign,) = variants(crash(project, tombstone("render")).issue)
    own = [variant.id for variant in variants(issue)]
    for ids, cause in [
        ([], "at least one crash site to split"),
        (own, "would leave APP-1 empty"),
        ([own[0], 999], "no crash site with the id 999"),
        ([foreign.id], f"no crash site with the id {foreign.id}"),
    ]:
        with pytest.raises(splitting.ChoiceError, match=cause):
            splitting.split(issue, ids, None)
    assert counts() == {1: 2, 2: 1}


@pytest.mark.parametrize("patterns", [{"skip": "codec::*"}, {"prefix": "codec::*\nPlayer::*"}])
def test_patterns_and_reprocessing_never_put_them_together(project, patterns):
    old = store_lines(project, 42, 43, 43)
    ids = {variant.id for variant in variants(old)}
    new = split_off(old, ":43")
    before = what_people_see()
    set_patterns(project, **patterns)
    Reprocessing(project, dry_run=False).run(lambda _: None)
    for issue in Issue.objects.live():
        assert len(variants(issue)) == 1
    set_patterns(project)
    assert what_people_see() == before
    assert {variant.id for issue in (old, new) for variant in variants(issue)} == ids
    assert store_lines(project, 43) == new


def test_a_split_of_addresses_holds_when_symbols_come_and_go(project):
    add_build(crashy.STRIPPED)
    first, second = stripped(project, FIRST), stripped(project, SECOND)
    old = first.issue
    assert second.issue == old
    new = split_off(old, f"{SECOND:#x}")
    add_build(crashy.UNSTRIPPED)
    assert (holder(first), holder(second)) == (old, new)
    assert ":29" in holder(second).title
    add_build(crashy.PATCHED)
    assert stripped(project, SECOND, crashy.PATCHED_ID).issue == new
    delete_build(Build.objects.get(build_id=crashy.BUILD_ID))
    settle()
    assert holder(first) != holder(second)
    add_build(crashy.UNSTRIPPED)
    assert counts() == {1: 1, 2: 2}


def test_a_later_releases_crashes_find_their_sides_when_its_symbols_arrive(project):
    add_build(crashy.UNSTRIPPED)
    old, _ = stripped(project, FIRST).issue, stripped(project, SECOND)
    new = split_off(old, ":29")
    triage.set_status(old, "resolved", None)
    late = stripped(project, SECOND, crashy.PATCHED_ID)
    assert late.issue != old
    add_build(crashy.PATCHED)
    assert holder(late) == new
    assert Issue.objects.get(pk=old.pk).status == "resolved"


def test_a_stored_crash_follows_once_its_site_is_known(project):
    old = store_lines(project, 42, 43, 43)
    Trace.objects.filter(pk=Trace.objects.latest("pk").pk).update(variant=None)
    assert (listing.UNKNOWN, 1) in [(v.id, v.count) for v in variants(old)]
    split_off(old, ":43")
    assert counts() == {1: 2, 2: 1}
    requeue_in_steps(project.traces.all())
    settle()
    assert counts() == {1: 1, 2: 2}


@pytest.mark.parametrize("undone_first", ["inner", "outer"])
def test_a_split_issue_can_be_split_and_both_undone_in_either_order(project, undone_first):
    old = store_lines(project, 42, 43, 44)
    before = what_people_see()
    outer = split_off(old, ":43", ":44")
    inner = split_off(outer, ":44")
    assert [store_lines(project, line) for line in (42, 43, 44, 45)] == [old, outer, inner, old]
    first, second = (inner, outer) if undone_first == "inner" else (outer, inner)
    splitting.unsplit(first, None)
    expected = [old, outer, outer] if first is inner else [old, old, inner]
    assert [store_lines(project, line) for line in (42, 43, 44)] == expected
    splitting.unsplit(second, None)
    assert counts() == {1: 10}
    assert what_people_see()[1]["title"] == before[1]["title"]
    assert old.signatures.count() == 1


def test_in_a_merged_family_each_crash_returns_to_its_member(project):
    old = store_lines(project, 42, 43)
    merged = crash(project, at_line(7, function="mix")).issue
    apart = what_people_see()
    merging.merge(old, [merged], None)
    new = split_off(old, ":43", "mix")
    assert counts() == {1: 1, 3: 2}
    splitting.unsplit(new, None)
    merging.unmerge(merged, None)
    assert what_people_see() == apart
    assert not FormerHome.objects.exists()


@pytest.mark.parametrize("site", ["decode", "mix"])
def test_an_issue_that_regrouping_joined_stays_whole_and_parts_again_later(project, site):
    old = store_lines(project, 42)
    crash(project, at_line(7, function="codec::mix"))
    apart = what_people_see()
    set_patterns(project, skip="codec::*")
    new = split_off(old, site)
    assert counts() == {1: 1, 3: 1}
    splitting.unsplit(new, None)
    set_patterns(project)
    assert what_people_see() == apart


def test_another_site_stays_with_the_old_issue_though_its_signature_left(project):
    old = crash(project, tombstone("render")).issue
    merging.merge(old, [store_lines(project, 43)], None)
    new = split_off(old, ":43")
    assert [store_lines(project, line) for line in (42, 43)] == [old, new]


def test_merging_the_sides_and_unmerging_keeps_the_split(project):
    old = store_lines(project, 42, 43)
    new = split_off(old, ":43")
    merging.merge(old, [new], None)
    assert store_lines(project, 43) == old
    assert Issue.objects.get(pk=old.pk).title == "codec::decode"
    merging.unmerge(new, None)
    assert counts() == {1: 1, 2: 2}


def test_a_side_that_is_merged_elsewhere_is_taken_out_before_undoing(project):
    new = split_off(store_lines(project, 42, 43), ":43")
    other = merging.merge(crash(project, tombstone("render")).issue, [new], None)
    assert store_lines(project, 43) == other
    with pytest.raises(triage.TriageError, match="part of APP-3"):
        splitting.unsplit(new, None)


def test_deleting_the_new_issue_ends_the_split(project):
    old = store_lines(project, 42, 43)
    delete_issue(split_off(old, ":43"))
    assert Issue.objects.get().title == "codec::decode"
    assert Variant.objects.count() == 1
    assert store_lines(project, 43) == old


def test_deleting_the_old_issue_leaves_the_new_one_its_sites_alone(project):
    old = store_lines(project, 42, 43)
    new = split_off(old, ":43")
    delete_issue(old)
    assert [store_lines(project, line).number for line in (43, 42, 43)] == [2, 3, 2]
    assert counts() == {2: 3, 3: 1}
    with pytest.raises(triage.TriageError, match="has been deleted"):
        splitting.unsplit(new, None)


def test_a_large_split_goes_in_steps_while_crashes_arrive(project, tiny_steps, monkeypatch):
    monkeypatch.setattr(moves, "STEP_TRACES", 1)
    old = store_lines(project, 42, *[43] * 6)
    new = split_off(old, ":43")
    assert new.count < listing.with_final_counts(new).count == 6
    with pytest.raises(triage.TriageError, match="still being split"):
        delete_issue(old)
    assert store_lines(project, 43) == new
    crash(project, at_line(43, deeper="loop_6"))
    settle()
    assert counts() == {1: 1, 2: 8}
    splitting.unsplit(new, None)
    assert store_lines(project, 43) == old
    settle()
    assert (counts(), old.signatures.count()) == ({1: 10}, 1)


def test_counts_and_releases_outlive_retention(project, settings):
    store_lines(project, 42, 43, app_version="1.9")
    issue = store_lines(project, 43, app_version="1.10")
    project.crashes.update(received_at=F("received_at") - timedelta(days=10))
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 5
    apply_retention()
    listed = [(v.count, v.releases, v.sample_crash) for v in variants(issue)]
    assert listed == [(2, ["1.10", "1.9"], None), (1, ["1.9"], None)]
    assert split_off(issue, ":43").count == 2


@pytest.mark.parametrize("lines", [(42, 43), (43, 42)])
def test_each_site_of_a_signature_that_joins_finds_its_side(project, lines):
    old, _ = (crash(project, at_line(line, callee="memcpy")).issue for line in (42, 43))
    sides = {42: old, 43: split_off(old, ":43")}
    for line in lines * 2:
        assert crash(project, at_line(line, callee="strlen")).issue == sides[line]
    assert project.matches.joined().count() == 1
    assert not project.matches.suggested().exists()
    splitting.unsplit(sides[43], None)
    assert counts() == {1: 6}
    assert [variant.count for variant in variants(old)] == [3, 3]


@pytest.mark.parametrize("is_accepted", [True, False])
@pytest.mark.parametrize(
    ("lines", "statuses", "expected"),
    [((43,), ["resolved", "open"], {1: 1, 2: 2}), ((42, 43), ["open", "open"], {1: 2, 2: 2})],
)
def test_a_stored_issue_that_joins_reopens_the_sides_that_get_its_crashes(
    project, is_accepted, lines, statuses, expected
):
    old, _ = (crash(project, at_line(line, callee="memcpy")).issue for line in (42, 43))
    sides = [old, split_off(old, ":43")]
    for side in sides:
        triage.set_status(side, "resolved", None)
    Project.objects.update(joins_similar_stacks=False)
    for line in lines:
        crash(project, at_line(line, callee="strlen"))
    match = project.matches.suggested().get()
    if is_accepted:
        actions.accept(match, None)
    else:  # As late symbols do.
        with Project.locked(project.pk) as locked:
            match.state = "joined"
            match.save()
            stored_matches.join(locked, match, match.other)
    settle()
    assert counts() == expected
    assert [Issue.objects.get(pk=side.pk).status for side in sides] == statuses


def test_undoing_gives_no_crash_to_a_former_member_that_is_being_deleted(project, monkeypatch):
    old = store_lines(project, 42)
    member, _ = (crash(project, at_line(line, function="other")).issue for line in (50, 51))
    merging.merge(old, [member], None)
    new = split_off(Issue.objects.get(pk=old.pk), ":51")
    merging.unmerge(member, None)
    with monkeypatch.context() as patch:
        patch.setattr(changes, "advance", lambda *_: None)
        delete_issue(member)
    splitting.unsplit(new, None)
    settle()
    assert counts() == {1: 2}
