import pytest

from crashboard.dashboard import crash_selection
from crashboard.upstream.models import Filing
from ingest.issues import merging
from ingest.models import Crash, Upload
from tests.support import crashy
from tests.support.crashes import (
    add_build,
    assert_counts_agree,
    backtrace,
    crash,
    settle,
    tombstone,
)
from tests.support.dated_crashes import days_ago, on_android, on_ios


@pytest.fixture
def client(signed_in, member):
    return signed_in(member)


@pytest.mark.parametrize(("ago", "days"), [(29, "30"), (30, "90"), (90, "all"), (400, "all")])
def test_the_chart_starts_with_a_range_that_hides_nothing(client, project, ago, days):
    url = f"/issues/{on_android(project, 'decode', ago=ago).issue_id}/"
    panel = client.get(url).context["trend"]
    assert (panel.range, panel.chart.trend.total, panel.earlier) == (days, 1, 0)
    assert "Show 1 earlier" in client.get(url, {"days": 7}).text


def test_older_and_newer_visit_every_crash_even_at_one_instant(client, project):
    ids = [
        crash(project, tombstone("decode", at=f"2026-06-{day} 10:00:00+0000")).pk
        for day in (16, 15, 15, 14)
    ]
    order = [ids[3], ids[1], ids[2], ids[0]]
    contexts = [client.get(f"/crashes/{pk}/").context for pk in order]
    assert [c["newer"] and c["newer"].pk for c in contexts] == [*order[1:], None]
    assert [c["older"] and c["older"].pk for c in contexts] == [None, *order[:-1]]


def test_the_crashes_behind_a_figure(client, project, monkeypatch):
    beta = on_ios(project, "predict", os="26.4 beta", ago=2, device="iPad")
    release = on_ios(project, "predict", os="26.4", ago=1, tags={"model": 'é "q"'})
    unknown = on_ios(project, "predict")

    def listed(**params):
        return [
            row
            for row, _ in client.get(f"/issues/{beta.issue_id}/crashes/", params).context["crashes"]
        ]

    assert listed(os="iOS", version="26.4", beta=1) == listed(device="iPad") == [beta]
    assert listed(os="iOS", version="26.4") == listed(tag='model:é "q"') == [release]
    assert listed(since=days_ago(1).date(), until=days_ago(1).date()) == [release]
    assert listed(os="iOS", major="26") == [release, beta]
    assert listed(os="iOS", version="") == [unknown]
    monkeypatch.setattr(crash_selection, "PAGE_SIZE", 2)
    assert (listed(), listed(after=release.pk)) == ([unknown, release], [beta])


def test_a_skew_is_stated_with_its_counts(client, project):
    for _ in range(20):
        on_android(project, "usual")
    for _ in range(5):
        odd = on_android(project, "odd", os="16")
    text = client.get(f"/issues/{odd.issue_id}/").text
    assert all(part in text for part in ("<b>Android 16</b>", "(5 of 5)", "(0 of 20)"))


def test_frames_say_how_they_were_named_and_a_person_can_choose_a_build(client, project):
    url = f"/crashes/{crash(project, crashy.lldb_backtrace()).pk}/"
    assert ">no build<" in client.get(url).text
    add_build(crashy.DYLIB)
    add_build(crashy.DSYM_FILE)
    text = client.get(url).text
    assert all(
        part in text
        for part in (">inferred<", ">inlined<", "crashy.cpp:", "<dt>Kept</dt>", "<dt>Skipped</dt>")
    )
    add_build(crashy.PATCHED_DYLIB)
    crash(project, crashy.lldb_backtrace())
    assert client.get(url).text.count("Use this build") == 2

    refused = client.post(f"{url}build/", {"module": "libcrashy.dylib", "build": "00"}, follow=True)
    assert "not among those that fit" in refused.text
    chosen = client.post(
        f"{url}build/", {"module": "libcrashy.dylib", "build": crashy.UUID}, follow=True
    )
    assert "being resolved again" in chosen.text
    assert chosen.redirect_chain == [(url, 302)]
    settle()
    response = client.get(url)
    assert response.context["report"].frames[0].function == crashy.FUNCTIONS[0]
    assert ">Undo<" in response.text


def test_an_illegal_instruction_shows_its_cpu_feature(client, project):
    add_build(crashy.UNSTRIPPED)
    stored = crash(project, crashy.tombstone([crashy.SME_PC], signal="SIGILL"))
    assert "needs SME" in client.get(f"/crashes/{stored.pk}/").text


def test_a_crash_after_the_upstream_fix_is_flagged(client, project):
    before, after = (on_ios(project, "predict", os=version) for version in ("26.4", "26.6"))
    Filing.objects.create(
        issue=after.issue, reference="FB1234567", fixed_in_os="iOS", fixed_in_version="26.5"
    )
    assert "should have the fix</span>" not in client.get(f"/crashes/{before.pk}/").text
    assert "should have the fix</span>" in client.get(f"/crashes/{after.pk}/").text


def test_a_correction_holds_only_what_changed(client, project):
    stored = on_ios(project, "predict", os="26.4 beta", device="iPad", tags={"a": "1", "b": "2"})
    url = f"/crashes/{stored.pk}/correct/"
    fields = client.get(url).context["form"].initial

    assert "must look like" in client.post(url, fields | {"occurred_at": "noon"}).text
    assert "must lie between" in client.post(url, fields | {"occurred_at": "1999-01-01 10:00"}).text
    client.post(url, fields | {"os_version": "26.4", "device": ""})

    corrected = Crash.objects.get()
    assert corrected.corrections == {"os_version": "26.4", "os_build": "", "device": ""}
    assert (corrected.environment.beta, corrected.environment.tags) == (False, ["a:1", "b:2"])
    assert_counts_agree(project)


def test_a_merged_issue_redirects_with_its_query(client, project):
    kept, gone = (on_android(project, name).issue for name in ("kept", "gone"))
    merging.merge(kept, [gone], None)
    assert client.get(f"/issues/{gone.pk}/?days=7").url == f"/issues/{kept.pk}/?days=7"


def test_retention_leaves_the_stack_and_the_counts(client, project):
    stored = crash(project, backtrace("predict"))
    Upload.objects.all().delete()
    assert "has been pruned" in client.get(f"/crashes/{stored.pk}/threads/").text
    Crash.objects.all().delete()
    response = client.get(f"/issues/{stored.issue_id}/")
    assert response.context["report"].frames[0].function == "predict"
    assert "have been pruned" in response.text
