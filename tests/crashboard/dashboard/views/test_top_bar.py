import re

from crashboard.accounts.models import User
from tests.support.crashes import crash, tombstone


def test_a_superuser_is_shown_as_an_admin(project, signed_in):
    root = User.objects.create_superuser("root")
    assert "root · admin" in signed_in(root).get("/builds/").text


def test_the_crash_sites_of_an_issue_are_under_issues(project, admin, signed_in):
    issue = crash(project, tombstone("0000000000001000  /data/app/libink.so (draw+8)")).issue
    page = signed_in(admin).get(f"/issues/{issue.pk}/variants/").text
    assert re.search(r'aria-current="page"[^>]*>Issues<', page)
