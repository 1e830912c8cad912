"""Talking to a Crashboard server."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from django.core.management import CommandError

from symbols.base.batches import chunked
from symbols.base.commit_ids import is_listed
from symbols.base.text import escaped
from symbols.base.version_names import normalise
from symbols.binaries.local_files import StoredFile

ATTEMPTS = 5
#: After this long the file is safely stored, and the command stops waiting for a worker.
WAIT_SECONDS = 900
#: These say something about the one file. Any other refusal would meet every file.
FILE_REFUSALS = {httpx.codes.REQUEST_ENTITY_TOO_LARGE, httpx.codes.UNPROCESSABLE_ENTITY}


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._http = httpx.Client(
            base_url=_api_url(url),
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(120, connect=10),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, route: str, query: dict[str, Any]) -> Any:
        return self._request("GET", route, query).json()

    def has_builds(self, files: set[StoredFile], app_version: str, commit: str = "") -> bool:
        stored: set[StoredFile] = set()
        for chunk in chunked({file.sha256 for file in files}, 40):
            for build in self._request("GET", "builds/", {"sha256": chunk}).json()["results"]:
                has_version = not app_version or normalise(app_version) in build["app_versions"]
                has_commit = not commit or is_listed(commit, build.get("commits", []))
                if has_version and has_commit:
                    for file in build["files"]:
                        uuid = build["build_id"] if file.get("kind") == "mapping" else None
                        stored.add(StoredFile(file["sha256"], uuid))
        return bool(files) and files <= stored

    def send(self, route: str, path: Path, fields: dict[str, Any]) -> httpx.Response:
        name = escaped(path.name)
        return self._request("POST", route, {"name": name, "wait": 1} | fields, path)

    def result(self, response: httpx.Response, route: str) -> dict[str, Any]:
        """Follow the upload that a response names until it is done."""
        upload: dict[str, Any] = response.json()
        deadline = time.monotonic() + WAIT_SECONDS
        while upload.get("status") == "pending":
            if time.monotonic() > deadline:
                return {"detail": "The server has stored it, but no worker has processed it yet."}
            time.sleep(1)
            upload = self._request("GET", f"{route}/{upload['id']}/", {}).json()
        return upload

    def _request(
        self, method: str, route: str, query: dict[str, Any], body: Path | None = None
    ) -> httpx.Response:
        """Make a request, trying again while the server is busy. Repeats are harmless."""
        for attempts_left in reversed(range(ATTEMPTS)):
            try:
                with (body or Path(os.devnull)).open("rb") as file:
                    response = self._http.request(method, route, params=query, content=file)
            except httpx.TransportError as error:
                problem, pause = f"Cannot reach {self._http.base_url}: {error}", "1"
            else:
                is_json = response.headers.get("Content-Type") == "application/json"
                if is_json and (response.is_success or response.status_code in FILE_REFUSALS):
                    return response
                detail = response.json().get("detail") if is_json else response.reason_phrase
                problem = f"{response.url.host} answered {response.status_code}: {detail}"
                pause = response.headers.get("Retry-After", "")
            if not attempts_left or not pause.isdecimal():
                break
            time.sleep(int(pause))
        raise CommandError(escaped(problem))


def _api_url(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(f"{address.rstrip('/')}/api/v1/")
        if url.scheme in {"http", "https"} and url.host:
            return url
    raise CommandError(f"--url must look like https://crashes.example.com, not {address!r}.")
