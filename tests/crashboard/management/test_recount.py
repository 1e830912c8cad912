"""`recount`, and what every command checks before it starts."""

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from ingest.models import Crash, Issue, ProjectDay
from tests.support import crashes
from tests.support.servers import Installation

pytestmark = pytest.mark.django_db


def test_recount_finds_wrong_totals_and_mends_them(project):
    for _ in range(3):
        crashes.upload(project, crashes.tombstone("decode"))
    Issue.objects.update(count=7)
    ProjectDay.objects.all().delete()

    with pytest.raises(CommandError, match="app: 1 issue rows disagree"):
        call_command("recount", "--check")
    assert Issue.objects.get().count == 7

    call_command("recount")
    assert (Issue.objects.get().count, ProjectDay.objects.get().count) == (3, 3)


def test_recount_reports_a_crash_that_went_missing(project):
    crashes.upload(project, crashes.tombstone("decode"))
    Crash.objects.all().delete()

    with pytest.raises(CommandError, match="1 ledger rows disagree with the crashes"):
        call_command("recount")


def test_a_database_of_a_later_release_is_refused():
    MigrationRecorder(connection).record_applied("ingest", "0099_future")

    with pytest.raises(CommandError, match=r"newer release.*ingest\.0099_future"):
        call_command("recount")


@pytest.mark.parametrize(
    "command", ["recount --check", "reprocess", "retry", "digest --now", "passwordlink admin"]
)
def test_a_mistyped_data_folder_is_no_success(tmp_path, command):
    shell = Installation(tmp_path)
    for _ in range(2):  # The first refusal must leave nothing that passes for an installation.
        result = shell.attempt(*command.split())
        assert result.returncode == 1
        assert f"There is no installation in {tmp_path}" in result.stderr
