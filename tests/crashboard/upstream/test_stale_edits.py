import pytest

from crashboard.upstream.models import Filing
from crashboard.upstream.stale_edits import FIELDS
from tests.support.crashes import crash, tombstone


@pytest.fixture
def filing(project):
    issue = crash(project, tombstone("xnn_run")).issue
    return issue.filings.create(reference="FB1234567", workaround="Wait.\nRetry.")


@pytest.fixture
def url(filing):
    return f"/issues/{filing.issue_id}/upstream/filings/{filing.pk}/"


@pytest.fixture
def client(signed_in, member):
    return signed_in(member)


def fields_of(page):
    """Return what a browser would send from this page."""
    form = page.context["form"]
    fields = {name: (form[name].value() or "").replace("\n", "\r\n") for name in FIELDS}
    return fields | {"seen": form.snapshot}


def test_a_second_editor_sees_what_changed_and_keeps_what_they_typed(client, url):
    opened = fields_of(client.get(url))
    fix = {"state": "fixed", "fixed_in_os": "library:XNNPACK", "fixed_in_version": "0.8.5"}
    client.post(url, opened | fix | {"workaround": "Use the CPU."})

    refused = client.post(url, opened | {"workaround": "Use one thread."})
    assert Filing.objects.get().workaround == "Use the CPU."
    for text in ("Not saved", "Use the CPU.", "XNNPACK 0.8.5", "Use one thread.</textarea>"):
        assert text in refused.text
    assert [len(errors) for errors in refused.context["form"].errors.values()] == [1]
    assert refused.text.count("Yours differs") == 1

    assert client.post(url, fields_of(refused)).status_code == 302
    saved = Filing.objects.get()
    assert (saved.state, saved.fixed_in) == ("fixed", "XNNPACK 0.8.5")
    assert saved.workaround == "Use one thread."


def test_a_change_through_the_api_is_not_written_over(client, with_token, filing, url):
    opened = fields_of(client.get(url))
    with_token("write").patch(
        f"/api/v1/filings/{filing.pk}/", {"state": "declined"}, "application/json"
    )
    assert "Not saved" in client.post(url, opened | {"state": "confirmed"}).text
    assert Filing.objects.get().state == "declined"


def test_an_edit_that_is_sent_twice_is_recorded_once(client, filing, url):
    fields = fields_of(client.get(url)) | {"state": "confirmed"}
    assert [client.post(url, fields).status_code for _ in range(2)] == [302, 302]
    assert filing.issue.history().count() == 1


def test_a_refused_value_does_not_hide_a_later_change(client, url):
    refused = client.post(url, fields_of(client.get(url)) | {"reference": "soon"})
    Filing.objects.update(state="fixed")
    assert "Not saved" in client.post(url, fields_of(refused) | {"reference": "FB7654321"}).text


def test_an_edit_of_a_removed_filing_is_kept_for_recording_anew(client, filing, url):
    fields = fields_of(client.get(url)) | {"workaround": "Use one thread."}
    client.post(f"{url}remove/")
    page = client.post(url, fields).text
    assert "this report was removed" in page
    assert "Use one thread.</textarea>" in page
    assert f'action="/issues/{filing.issue_id}/upstream/filings/new/"' in page
    assert not Filing.objects.exists()


@pytest.mark.parametrize("seen", ["", "[1]", "{"])
def test_a_script_that_sends_no_snapshot_saves(client, url, seen):
    client.post(url, {"reference": "FB1234567", "state": "fixed", "seen": seen})
    assert Filing.objects.get().state == "fixed"
