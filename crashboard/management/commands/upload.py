from argparse import ArgumentParser
from contextlib import closing
from http import HTTPStatus
from pathlib import Path
from typing import Any

from crashboard.client.api_client import Client, token_from_environment
from crashboard.client.projects import project_route
from crashboard.management.load_command import LoadingCommand, Outcome
from ingest.facts import Metadata
from symbols.base.text import escaped
from symbols.binaries import local_files


class Command(LoadingCommand):
    help = "Send crash reports and builds to a server, with the token in CRASHBOARD_TOKEN."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--url", required=True, help="Such as https://crashes.example.com")
        super().add_arguments(parser)

    def handle(self, **options: Any) -> None:
        token = token_from_environment("upload or symbols")
        self.project = options["project"]
        with closing(Client(options["url"], token)) as self.server:
            super().handle(**options)

    def load_report(self, path: Path, metadata: Metadata) -> Outcome:
        if not path.stat().st_size:
            return Outcome(refusal="The file is empty.")
        fields: dict[str, Any] = {**metadata, "bulk": 1}
        fields["tag"] = [":".join(tag) for tag in fields.pop("tags", {}).items()]
        response = self.server.send(f"{project_route(self.project)}/uploads/", path, fields)
        upload = self.server.result(response, "uploads")
        if upload.get("status") != "processed":
            return Outcome(refusal=upload["detail"])
        if response.status_code == HTTPStatus.OK:
            return Outcome(is_known=True)
        # A token that cannot read is not told how many crashes the file held.
        return Outcome(crashes=len(upload["crashes"]) or 1)

    def load_builds(self, path: Path, name: str, app_version: str) -> Outcome:
        if self.server.has_builds(local_files.stored_files(path, name), app_version, self.commit):
            return Outcome(is_known=True)
        fields = {"name": escaped(name), "app_version": app_version, "commit": self.commit}
        response = self.server.send("builds/", path, fields)
        upload = self.server.result(response, "build-uploads")
        if upload.get("status") != "processed":
            return Outcome(refusal=upload["detail"])
        sources = sum(entry["files"] for entry in upload.get("sources", []))
        return Outcome(builds=upload["builds"], sources=sources, skipped=upload["skipped"])

    def stored_sources(self, build_id: str) -> dict[str, str]:
        files = self.server.get(f"builds/{build_id}/sources/", {})["files"]
        return {file["path"]: file["sha256"] for file in files}

    def linked_commit(self, build_id: str) -> str | None:
        commit: str | None = self.server.get(f"builds/{build_id}/", {}).get("commit")
        return commit
