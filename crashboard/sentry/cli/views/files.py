"""Debug files, source bundles and mappings.

The client announces its files, sends the chunks that are missing, and announces them again. It asks
further only under `--wait`, so that second answer is held back until the files are indexed.
"""

import re
import time
from contextlib import AbstractContextManager
from functools import partial
from typing import Any

from django.conf import settings
from django.http import QueryDict
from rest_framework import status
from rest_framework.exceptions import ParseError
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.sentry.cli import chunks, files
from crashboard.sentry.cli.files import File, Outcome
from crashboard.sentry.cli.serializers import read_files
from crashboard.sentry.cli.views.base import View
from crashboard.web import body_limits, passes
from crashboard.web.body_limits import BodyLimit
from crashboard.web.request_body import BodyStream, Files, read_form
from symbols.base.errors import TooLargeError
from symbols.base.jobs import Job
from symbols.base.units import MB
from symbols.builds.receive import receive_build
from symbols.models import BuildUpload

#: Below the minute after which proxies tend to give up.
WAIT_SECONDS = 30
CHUNKS_PER_REQUEST = 64
FULL_CHUNKS_PER_REQUEST = 4
#: Version 2 skips or fails on a kind that is not listed, also one that is then not kept.
ACCEPTED = (
    "artifact_bundles",
    "artifact_bundles_v2",
    "bcsymbolmaps",
    "dartsymbolmap",
    "debug_files",
    "il2cpp",
    "pdbs",
    "portablepdbs",
    "proguard",
    "release_files",
    "sources",
)
# /proguard/5004b040-0455-5d51-8020-13520b1da34b.txt
_MAPPING_NAME = re.compile(r"/proguard/(?P<uuid>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.txt")


class Chunks(View):
    def get(self, request: Request, organization: str) -> Response:
        """Say how files are to be sent."""
        options = {
            # The client adds this to the address that it was given, which is one that it can reach.
            "url": "/organizations/crashboard/chunk-upload/",
            "chunkSize": settings.CRASHBOARD_MAX_CHUNK_BYTES,
            "chunksPerRequest": CHUNKS_PER_REQUEST,
            "maxRequestSize": _request_bytes(),
            "concurrency": 2,
            "hashAlgorithm": "sha1",
            "compression": ["gzip"],
            "accept": ACCEPTED,
        }
        return Response(options)

    def post(self, request: Request, organization: str) -> Response:
        """Take chunks, each a part of the form that is named by its checksum."""
        refusal = (
            f"A request may hold {FULL_CHUNKS_PER_REQUEST} times CRASHBOARD_MAX_CHUNK_BYTES "
            f"({settings.CRASHBOARD_MAX_CHUNK_BYTES:,})."
        )
        # The parts have headers, and gzip makes some data a little larger.
        with _form(request, BodyLimit(_request_bytes() + MB, refusal)) as (_, form):
            passes.count_as_large(request)
            if "file" not in form and "file_gzip" not in form:
                raise ParseError("Send each chunk as a part `file` or `file_gzip` of a form.")
            try:
                for part in form.getlist("file"):
                    chunks.receive(part.name, part, is_gzipped=False)
                for part in form.getlist("file_gzip"):
                    chunks.receive(part.name, part, is_gzipped=True)
            except chunks.BadChunkError as error:
                raise ParseError(str(error)) from None
        return Response()


class Assemble(View):
    def post(self, request: Request, organization: str, project: str) -> Response:
        """Tell what each file is missing, or what became of it."""
        announced, gives_up_at = passes.once(request, _announce)
        outcomes = files.outcomes(announced)
        pending = [outcome.waits_for for outcome in outcomes.values() if outcome.waits_for]
        has_more_to_send = any(outcome.state == "not_found" for outcome in outcomes.values())
        if pending and not has_more_to_send:
            _pause(request, pending[-1], gives_up_at)
        return Response({f.checksum: _answer(f, outcomes[f.checksum]) for f in announced})


class Mappings(View):
    def post(self, request: Request, organization: str, project: str) -> Response:
        """Take version 2's zip of R8 mappings, which it sends whole and without asking first."""
        upload, gives_up_at = passes.once(request, _receive_mappings)
        upload.refresh_from_db()
        if upload.status == Job.Status.PENDING:
            _pause(request, upload, gives_up_at)
        elif upload.skipped or upload.status != Job.Status.PROCESSED:
            reasons = [f"{entry['name']}: {entry['reason']}" for entry in upload.skipped]
            raise ParseError(" ".join(reasons) or upload.detail)
        stored = []
        for build in upload.builds:
            stored.append(_description(build["build_id"][:32], build["name"], build["arch"]))
        return Response(stored, status.HTTP_201_CREATED)


def _request_bytes() -> int:
    return FULL_CHUNKS_PER_REQUEST * settings.CRASHBOARD_MAX_CHUNK_BYTES


def _form(request: Request, limit: BodyLimit) -> AbstractContextManager[tuple[QueryDict, Files]]:
    passes.limit_body(request, limit)
    stream = BodyStream(request, limit.max_bytes, partial(TooLargeError, limit.refusal))
    return read_form(request.content_type, stream.read)


def _announce(request: Request) -> tuple[list[File], float]:
    announced = read_files(request.data)
    files.announce(announced)
    return announced, time.monotonic() + WAIT_SECONDS


def _receive_mappings(request: Request) -> tuple[BuildUpload, float]:
    with _form(request, body_limits.build()) as (_, form):
        if len(form.getlist("file")) != 1:
            raise ParseError("Send one zip of mappings, as the part `file` of a form.")
        upload = receive_build(form.getlist("file")[0].chunks(MB), "mappings.zip")
    return upload, time.monotonic() + WAIT_SECONDS


def _pause(request: Request, job: Job, gives_up_at: float) -> None:
    """Run the request again once the job is done, unless the time is up."""
    seconds = gives_up_at - time.monotonic()
    if passes.progress_of(request) and seconds > 0:
        raise passes.NeedsJob(job, seconds)


def _answer(file: File, outcome: Outcome) -> dict[str, Any]:
    answer: dict[str, Any] = {
        "state": outcome.state,
        "missingChunks": file.missing_chunks if outcome.state == "not_found" else [],
        "detail": outcome.detail,
    }
    mapping = _MAPPING_NAME.fullmatch(file.name)
    debug_id = mapping["uuid"] if mapping else file.debug_id
    if outcome.state == "ok" and debug_id:
        answer["dif"] = _description(debug_id, file.name, outcome.label, file.checksum)
    return answer


def _description(debug_id: str, name: str, label: str, checksum: str = "0" * 40) -> dict[str, Any]:
    """Describe a finished file, for the client to print."""
    return {"debugId": debug_id, "objectName": name, "cpuName": label, "sha1": checksum, "data": {}}
