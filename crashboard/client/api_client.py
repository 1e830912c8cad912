"""Talking to a Crashboard server."""

import json
import os
import time
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import httpx
from django.core.management import CommandError

from crashboard.client.errors import ApiError, check_response
from symbols.base.batches import chunked
from symbols.base.commit_ids import is_listed
from symbols.base.text import escaped
from symbols.base.version_names import normalise
from symbols.binaries.local_files import StoredFile

ATTEMPTS = 5
#: After this long the file is safely stored, and the command stops waiting for a worker.
WAIT_SECONDS = 900


class Client:
    def __init__(self, url: str, token: str, *, retries: bool = True) -> None:
        self.url = _api_url(url)
        self._retries = retries
        self._http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx.Timeout(120, connect=10),
        )

    def close(self) -> None:
        self._http.close()

    def get(self, route: str, query: dict[str, Any]) -> Any:
        return self._request("GET", route, query).json()

    def get_text(self, route: str, query: dict[str, Any]) -> str:
        return self._request("GET", route, query).text

    def post(self, route: str, data: bytes) -> Any:
        """Send a file that the server does not store."""
        return self._request("POST", route, {}, data).json()

    def change(self, method: str, route: str, fields: dict[str, Any]) -> Any:
        """Send JSON, and only once: a comment that is sent again would show twice."""
        response = self._attempt(method, route, {}, json.dumps(fields).encode())
        if not response.is_success:
            raise ApiError(response.json()["detail"])
        return response.json()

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
        self, method: str, route: str, query: dict[str, Any], body: Path | bytes | None = None
    ) -> httpx.Response:
        """Make a request, trying again while the server is busy. Repeats must be harmless."""
        for _ in range(ATTEMPTS - 1 if self._retries else 0):
            try:
                return self._attempt(method, route, query, body)
            except ApiError as error:
                if error.retry_after is None:
                    raise
                time.sleep(error.retry_after)
        return self._attempt(method, route, query, body)

    def _attempt(
        self, method: str, route: str, query: dict[str, Any], body: Path | bytes | None
    ) -> httpx.Response:
        try:
            with body.open("rb") if isinstance(body, Path) else nullcontext(body) as content:
                response = self._http.request(method, route, params=query, content=content)
        except httpx.InvalidURL as error:
            raise ApiError(f"The request cannot be sent: {error}.") from None
        except httpx.RequestError as error:
            raise ApiError(f"Cannot reach {self.url}: {error}", retry_after=1) from None
        check_response(response, self.url)
        return response


def token_from_environment(scopes: str) -> str:
    token = os.environ.get("CRASHBOARD_TOKEN", "").strip()
    if not (token and token.isascii() and token.isprintable()):
        raise CommandError(f"Set CRASHBOARD_TOKEN to a token with scope {scopes}.")
    return token


def segment(text: str) -> str:
    """Quote text as one part of a path, in which "." and ".." would mean folders."""
    return quote(text, safe="") if text.strip(".") else text.replace(".", "%2E")


def _api_url(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        url = httpx.URL(f"{address.rstrip('/')}/api/v1/")
        if url.scheme in {"http", "https"} and url.host:
            return url
    raise CommandError(f"--url must look like https://crashes.example.com, not {address!r}.")
