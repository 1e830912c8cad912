import re

import pytest
from django.utils import timezone

from ingest.issues import merging
from ingest.models import Activity
from tests.support.dated_crashes import on_android
from tests.support.pages import query_count

FIRST_LINE = "Crashboard first saw this issue"


def add_comments(issue, numbers):
    """They share one moment, so only their ids can tell where a page ends."""
    now = timezone.now()
    Activity.objects.bulk_create(
        Activity(issue=issue, kind="comment", text=f"note {n}", created_at=now) for n in numbers
    )


def pages_from(client, url):
    while url:
        text = client.get(url, follow=True).text
        yield text
        link = re.search(r'<a href="(?P<url>[^"]+)"[^<]*>Show earlier entries', text)
        url = link and link["url"]


@pytest.mark.parametrize(("total", "sizes"), [(199, [199]), (200, [199, 1]), (450, [199, 200, 51])])
def test_every_entry_is_reached_once(signed_in, viewer, project, total, sizes):
    issue, merged = (on_android(project, name).issue for name in ("decode", "render"))
    add_comments(merged, range(50))
    add_comments(issue, range(50, total))
    merging.merge(issue, [merged], None)

    pages = list(pages_from(signed_in(viewer), f"/issues/{merged.pk}/"))
    notes = [re.findall(r"note (\d+)", page) for page in pages]
    assert [len(each) for each in notes] == sizes
    assert [int(n) for each in reversed(notes) for n in each] == list(range(total))
    assert [page for page in pages if FIRST_LINE in page] == pages[-1:]


def test_a_long_history_takes_no_more_queries(signed_in, viewer, project):
    issue, client = on_android(project, "decode").issue, signed_in(viewer)
    add_comments(issue, range(1))
    few = query_count(client, f"/issues/{issue.pk}/")
    add_comments(issue, range(1000))
    assert query_count(client, f"/issues/{issue.pk}/") == few


@pytest.mark.parametrize(("before", "status"), [("x", 400), ("9" * 30, 400), ("987654", 404)])
def test_a_bad_position_is_refused(signed_in, viewer, project, before, status):
    url = f"/issues/{on_android(project, 'decode').issue_id}/history/"
    assert signed_in(viewer).get(url, {"before": before}).status_code == status
