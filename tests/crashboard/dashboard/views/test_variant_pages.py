from ingest.models import Issue
from tests.support.crashes import crash
from tests.support.pasting import preview
from tests.support.sites import at_line, counts, split_off, store_lines, variants
from tests.support.suggested import join


def test_only_the_commonest_sites_are_on_the_issues_page(project, signed_in, viewer):
    issue = store_lines(project, 41, 42, 43, 44, 44)
    client = signed_in(viewer)
    top = client.get(f"/issues/{issue.pk}/variants/top/").text
    assert ("4 crash sites" in top, ":44" in top, ":43" in top) == (True, True, False)
    assert "Split off" not in top
    assert ":43" in client.get(f"/issues/{issue.pk}/variants/?page=junk").text


def test_a_refused_split_says_why(project, signed_in, member):
    issue = store_lines(project, 42, 43)
    client, url = signed_in(member), f"/issues/{issue.pk}/split/"
    every = [variant.id for variant in variants(issue)]
    for ids, cause in [([], "at least one"), (every, "empty"), (["x"], "whole number")]:
        assert cause in client.post(url, {"variant": ids}, follow=True).text
    assert counts() == {1: 2}


def test_the_paste_preview_names_the_side_that_a_crash_goes_to(project, signed_in, member):
    old, _ = (crash(project, at_line(line, callee="memcpy")).issue for line in (42, 43))
    new = split_off(old, ":43")
    client = signed_in(member)
    for callee in ("memcpy", "strlen"):  # A known signature, and one that joins.
        for line, side, other in [(42, old, new), (43, new, old)]:
            shown = preview(client, text=at_line(line, callee=callee, slide=0x10))
            assert (side.short_id in shown, other.short_id in shown) == (True, False), callee
    assert Issue.objects.count() == 2


def test_an_issue_that_was_split_off_is_not_offered_for_a_merge(project, signed_in, member):
    old = crash(project, at_line(42)).issue
    crash(project, at_line(43))
    new = split_off(old, ":43")
    client = signed_in(member)
    for issue, other in [(old, new), (new, old)]:
        for path in ("similar/", f"compare/{other.pk}/"):
            page = client.get(f"/issues/{issue.pk}/{path}").text
            assert "Somebody split these by crash site" in page
            assert 'name="merge"' not in page


def test_a_join_is_not_listed_while_all_its_crashes_are_split_off(project, signed_in, member):
    old = crash(project, at_line(42))
    join(crash(project, at_line(77, "Mixer::mix", function="dsp::filter")), old)
    client, url = signed_in(member), f"/issues/{old.issue_id}/"
    new = split_off(old.issue, ":77")
    assert "Joined as the same bug" not in client.get(url).text
    client.post(f"/issues/{new.pk}/unsplit/")
    assert "Joined as the same bug" in client.get(url).text
