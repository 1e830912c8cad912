import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from crashboard.management.input_files import chunks_of
from crashboard.management.installation_command import InstallationCommand, get_project
from crashboard.management.load_command import LoadingCommand, Outcome
from ingest import pipeline
from ingest.facts import Metadata
from ingest.maintenance.catch_up import catch_up
from ingest.models import Upload
from ingest.traces.outdated import find_outdated
from ingest.uploads.receive import receive_upload
from symbols.base.errors import EmptyError, OutageError, TooLargeError
from symbols.base.jobs import Job
from symbols.binaries import local_files
from symbols.builds import index_uploads
from symbols.builds.commits import linked_commits
from symbols.builds.receive import has_upload, receive_build
from symbols.sources.read import stored_hashes


class Command(InstallationCommand, LoadingCommand):
    help = "Load crash reports and builds from files or folders into this installation."

    def handle(self, **options: Any) -> None:
        self.project = get_project(options["project"])
        try:
            super().handle(**options)
        finally:
            find_outdated()
            catch_up()

    def load(self, file: Path, is_builds: bool, metadata: Metadata) -> Outcome:
        try:
            return super().load(file, is_builds, metadata)
        except (EmptyError, TooLargeError, OutageError) as error:
            return Outcome(refusal=str(error))

    def load_report(self, path: Path, metadata: Metadata) -> Outcome:
        upload, is_new = receive_upload(
            self.project, chunks_of(path), name=path.name, metadata=metadata, sender="import"
        )
        _work_until_done(
            upload, lambda: pipeline.process_pending(Upload.objects.filter(pk=upload.pk))
        )
        if upload.status != Job.Status.PROCESSED:
            return Outcome(refusal=upload.detail)
        crashes = upload.crashes.count() if is_new else 0
        return Outcome(crashes=crashes, is_known=not crashes)

    def load_builds(self, path: Path, name: str, app_version: str) -> Outcome:
        if not (app_version or self.commit) and has_upload(local_files.sha256(path), name):
            return Outcome(is_known=True)
        upload = receive_build(chunks_of(path), name, app_version, commit=self.commit)
        _work_until_done(upload, index_uploads.index_pending)
        if upload.status != Job.Status.PROCESSED:
            return Outcome(refusal=upload.detail)
        sources = sum(entry["files"] for entry in upload.sources)
        return Outcome(builds=upload.builds, sources=sources, skipped=upload.skipped)

    def stored_sources(self, build_id: str) -> dict[str, str]:
        return stored_hashes(build_id)

    def linked_commit(self, build_id: str) -> str | None:
        return linked_commits(self.project.pk, [build_id]).get(build_id)


def _work_until_done(job: Job, work: Callable[[], int]) -> None:
    """Do the job here, or wait for a running worker that took it first."""
    while job.status == Job.Status.PENDING:
        if not work():
            time.sleep(0.05)
        job.refresh_from_db()
