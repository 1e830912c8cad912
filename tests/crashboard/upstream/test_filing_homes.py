"""Filings through merges, joins and splits."""

from crashboard.upstream import filings
from crashboard.upstream.forms import FilingForm
from crashboard.upstream.models import Filing
from ingest.issues import merging
from ingest.models import Issue
from tests.support.crashes import crash, settle, tombstone


def issue_of(project, *frames):
    return crash(project, tombstone(*frames)).issue


def shown(issue):
    return list(issue.filings.values_list("reference", "state", "workaround"))


def edit(filing, **fields):
    form = FilingForm({"reference": filing.reference, "state": "filed", **fields}, instance=filing)
    assert form.is_valid(), form.errors
    filings.save_filing(form, None)


def skip(project, patterns):
    project.skip_patterns = patterns
    project.save()
    settle()


def test_two_filings_of_one_report_both_show_and_go_back_as_edited(project):
    target, source = issue_of(project, "load"), issue_of(project, "save")
    target.filings.create(reference="FB1000001")
    source.filings.create(reference="FB1000001", state="fixed", workaround="Wait.")

    merging.merge(target, [source], None)
    assert shown(target) == [("FB1000001", "filed", ""), ("FB1000001", "fixed", "Wait.")]
    edit(target.filings.last(), state="declined", workaround="Use the CPU.")

    merging.unmerge(source, None)
    assert shown(target) == [("FB1000001", "filed", "")]
    assert shown(source) == [("FB1000001", "declined", "Use the CPU.")]


def test_a_filing_recorded_during_a_merge_stays_with_the_survivor(project):
    target, source = issue_of(project, "load"), issue_of(project, "save")
    merging.merge(target, [source], None).filings.create(reference="FB1000001")
    merging.unmerge(source, None)
    assert (len(shown(target)), shown(source)) == (1, [])


def test_both_parts_of_a_split_show_the_filing_and_their_join_shows_it_once(project):
    issue_of(project, "copy", "load")
    issue = issue_of(project, "copy", "save")
    issue.filings.create(reference="FB1000001")

    skip(project, "copy")
    assert [shown(part) for part in Issue.objects.live()] == [[("FB1000001", "filed", "")]] * 2
    skip(project, "")
    assert shown(issue) == [("FB1000001", "filed", "")]


def test_a_copy_that_was_edited_is_not_hidden_by_its_original(project):
    issue_of(project, "copy", "load")
    issue = issue_of(project, "copy", "save")
    issue.filings.create(reference="FB1000001")
    skip(project, "copy")
    edit(Issue.objects.exclude(pk=issue.pk).get().filings.get(), workaround="Save less.")

    skip(project, "")
    assert shown(issue) == [("FB1000001", "filed", ""), ("FB1000001", "filed", "Save less.")]


def test_a_part_that_is_split_off_again_has_the_filings_of_today(project):
    issue_of(project, "copy", "load")
    issue = issue_of(project, "copy", "save")
    removed = issue.filings.create(reference="FB1000001")
    skip(project, "copy")
    skip(project, "")
    filings.remove_filing(removed, None)
    edit(Filing(issue=issue, reference="FB1000002"), workaround="Wait.")
    assert shown(issue) == [("FB1000002", "filed", "Wait.")]

    skip(project, "copy")
    assert [shown(part) for part in Issue.objects.live()] == [[("FB1000002", "filed", "Wait.")]] * 2
