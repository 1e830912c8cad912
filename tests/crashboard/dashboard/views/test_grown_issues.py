"""A page from before a merge must not hide or delete more than it showed."""

import re

import pytest

from ingest.issues import merging
from ingest.models import Issue
from tests.support.crashes import crash, tombstone


def shown_at(client, url):
    return re.search(r'name="shown_at" value="(.+?)"', client.get(url).text)[1]


@pytest.mark.parametrize("page", ["/projects/app/", "/issues/{pk}/"])
@pytest.mark.parametrize("action", ["/projects/app/triage/", "/issues/{pk}/delete/"])
def test_it_is_refused_until_the_page_shows_the_merge(project, signed_in, admin, page, action):
    client = signed_in(admin)
    issue, other = (crash(project, tombstone(name)).issue for name in ("decode", "render"))
    page, action = page.format(pk=issue.pk), action.format(pk=issue.pk)
    fields = {"issue": issue.pk, "status": "ignored", "shown_at": shown_at(client, page)}
    merging.merge(issue, [other], None)
    still_open = Issue.objects.filter(pk=issue.pk, status="open")

    assert "APP-2 has since been merged into APP-1" in client.post(action, fields, follow=True).text
    assert still_open.exists()
    client.post(action, fields | {"shown_at": shown_at(client, page)})
    assert not still_open.exists()
