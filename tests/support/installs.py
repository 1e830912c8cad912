"""Crashes that name their installations."""

import itertools
import uuid

from ingest import pipeline
from ingest.models import Issue
from ingest.uploads.receive import receive_upload
from tests.support.crashes import tombstone

_keys = itertools.count()


def with_fixed_salt(project):
    """Make the sketches sample the same installations in every run."""
    project.install_salt = uuid.UUID(int=1)
    project.save(update_fields=["install_salt"])
    return project


def phones(count, name="phone"):
    return [f"{name} {number}" for number in range(count)]


def crashes_on(project, installs, function, app_version="", **report) -> Issue:
    """Store a crash for each id, where None is a crash without one, and return their issue."""
    for install in installs:
        metadata = {"install": install, "app_version": app_version}
        last, _ = receive_upload(
            project,
            [tombstone(function, **report).encode()],
            metadata={name: value for name, value in metadata.items() if value},
            idempotency_key=f"install {next(_keys)}",
        )
    pipeline.process_pending()
    return last.all_crashes().get().issue
