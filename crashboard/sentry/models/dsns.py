"""The keys with which apps send."""

import secrets
from urllib.parse import quote, urlsplit

from django.conf import settings
from django.db import models
from django.utils import timezone

from ingest.models import Project


def new_key() -> str:
    return secrets.token_hex(16)


class Dsn(models.Model):
    """A key that can only send. It ships inside an app, so it is no secret and is kept as it is."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="dsns")
    key = models.CharField(max_length=32, unique=True, default=new_key)
    created_at = models.DateTimeField(default=timezone.now)
    #: When a newer one took its place. It still works, for the apps in the field that hold it.
    replaced_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    #: To the hour.
    last_used_at = models.DateTimeField(null=True)
    first_event_at = models.DateTimeField(null=True)
    first_session_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(replaced_at=None), name="current_dsn"
            )
        ]

    def __str__(self) -> str:
        return self.url()

    def url(self, os: str = "") -> str:
        """Return what an SDK is given. With an `os` such as "Android-14", sessions count by it."""
        public = urlsplit(settings.CRASHBOARD_URL)
        path = f"/os/{quote(os, safe='')}" if os else ""
        return f"{public.scheme}://{self.key}@{public.netloc}{path}/{self.project_id}"

    def url_around_os(self) -> tuple[str, str]:
        """Return the text before and after the "Android-14" that an app fills in as it runs."""
        start, _, project_id = self.url().rpartition("/")
        return f"{start}/os/", f"/{project_id}"

    def minidump_url(self) -> str:
        """Return what Crashpad or Breakpad is given, where there is no SDK."""
        return f"{settings.CRASHBOARD_URL}/api/{self.project_id}/minidump/?sentry_key={self.key}"
