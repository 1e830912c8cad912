"""Releases, commits and source maps. None is kept, but a build fails unless they are answered."""

from typing import Any

from django.conf import settings
from django.utils import timezone
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.sentry.cli.serializers import DeploySerializer, ReleaseSerializer
from crashboard.sentry.cli.views.base import View
from crashboard.web import passes
from crashboard.web.body_limits import BodyLimit


class Root(View):
    def get(self, request: Request) -> Response:
        """`sentry-cli info` checks its token here."""
        return Response({"auth": {"scopes": ["project:releases", "project:write"]}})


class Releases(View):
    def post(self, request: Request, **path: str) -> Response:
        release = ReleaseSerializer(data=request.data)
        release.is_valid(raise_exception=True)
        return Response(_release(release.validated_data["version"]), status.HTTP_201_CREATED)


class Release(View):
    def put(self, request: Request, version: str, **path: str) -> Response:
        """`releases finalize` and `set-commits`."""
        limit = settings.CRASHBOARD_MAX_UPLOAD_BYTES
        refusal = f"The commits have more bytes than CRASHBOARD_MAX_UPLOAD_BYTES ({limit:,})."
        passes.limit_body(request, BodyLimit(limit, refusal))
        # This awaits the whole body. An answer in the middle of it would reset the connection.
        request.read(1)
        return Response(_release(version))


class Deploys(View):
    def post(self, request: Request, **path: str) -> Response:
        deploy = DeploySerializer(data=request.data)
        deploy.is_valid(raise_exception=True)
        return Response(deploy.validated_data, status.HTTP_201_CREATED)


class EmptyList(View):
    """Repositories, and the files of a release."""

    def get(self, request: Request, **path: str) -> Response:
        return Response([])


class ArtifactBundles(View):
    def post(self, request: Request, **path: str) -> Response:
        """A bundle of source maps that misses no chunk is never sent."""
        return Response({"state": "ok", "missingChunks": []})


class MappingReleases(View):
    def post(self, request: Request, **path: str) -> Response:
        """Version 2's `upload-proguard --app-id` ties a mapping to a release."""
        return Response({}, status.HTTP_201_CREATED)


def _release(version: str) -> dict[str, Any]:
    return {"version": version, "dateCreated": timezone.now()}
