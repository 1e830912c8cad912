from datetime import UTC, datetime

from crashboard.accounts.models import User
from tests.support.crashes import tombstone, upload


def test_a_profile_changes_the_zone_but_no_role_or_address(signed_in, viewer):
    sent = {"form": "profile", "email": "v@example.org", "timezone": "Asia/Tokyo", "role": "admin"}
    signed_in(viewer).post("/account/", sent)
    viewer.refresh_from_db()
    assert viewer.timezone == "Asia/Tokyo"
    assert (viewer.email, viewer.role) == ("viewer@example.com", "viewer")


def test_an_admin_changes_any_address(signed_in, admin, viewer):
    client = signed_in(admin)
    client.post("/account/", {"form": "profile", "email": "a@example.org", "timezone": "UTC"})
    client.post(f"/users/{viewer.pk}/address/", {"email": "v@example.org"})
    assert "valid email address" in client.post(f"/users/{viewer.pk}/address/", {"email": "v"}).text
    assert [user.email for user in User.objects.all()] == ["a@example.org", "v@example.org"]


def test_a_wrong_zone_or_address_is_named(signed_in, admin):
    sent = {"form": "profile", "email": "v", "timezone": "Mars/Olympus"}
    page = signed_in(admin).post("/account/", sent).text
    assert "valid email address" in page
    assert "is not a time zone name" in page


def test_pages_show_times_in_the_readers_zone(signed_in, viewer, project):
    stored = upload(project, tombstone("run"))
    project.uploads.update(created_at=datetime(2026, 6, 15, 23, tzinfo=UTC))
    viewer.timezone = "Asia/Tokyo"
    viewer.save()
    assert "2026-06-16 08:00:00 JST" in signed_in(viewer).get(f"/uploads/{stored.pk}/").text
