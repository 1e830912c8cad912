from uuid import UUID

from django.conf import settings
from django.db.models import Prefetch, QuerySet, prefetch_related_objects
from django.http import FileResponse
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.exceptions import NotFound, ParseError, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access, waiting
from crashboard.api.request_body import read_body
from crashboard.api.schema import file_body
from crashboard.api.serializers.builds import BuildSerializer, BuildUploadSerializer
from crashboard.api.views.base import View
from crashboard.serializers.fields import Serializer
from crashboard.web import passes
from crashboard.web.downloads import attachment
from ingest.uploads.metadata import clean_text
from symbols.base.commit_ids import CommitError, clean_commit
from symbols.builds.commits import add_commit, commits_for, commits_named
from symbols.builds.delete import delete_build
from symbols.builds.receive import build_too_large, receive_build
from symbols.builds.search import search_builds
from symbols.builds.versions import add_version, remove_versions, versions_named
from symbols.models import EVERY_PROJECT, Build, BuildFile, BuildUpload

WAIT_SECONDS = 50
READ_SCOPES = (Scope.READ, Scope.SYMBOLS)


class BuildQuery(Serializer):
    q = serializers.CharField(
        default="", allow_blank=True, help_text="File name or path, id, arch, version or commit."
    )
    sha256 = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Only builds with such a file."
    )


class Builds(View):
    scopes = {"GET": READ_SCOPES, "POST": (Scope.SYMBOLS,)}
    serializer_class = BuildSerializer

    @extend_schema(
        parameters=[BuildQuery],
        responses=OpenApiResponse(BuildSerializer(many=True), "A page of builds."),
    )
    def get(self, request: Request) -> Response:
        """List stored builds, newest first. They serve every project."""
        query = self.valid(BuildQuery, request.query_params)
        builds = search_builds(query["q"], access.token_of(request).project_id)
        if query["sha256"]:
            builds = builds.filter(files__sha256__in=query["sha256"]).distinct()
        return self.page(builds)

    @extend_schema(
        request=file_body(
            app_version={"type": "string"},
            commit={"type": "string"},
            mapping_uuid={"type": "string"},
        ),
        parameters=[
            waiting.PARAMETER,
            OpenApiParameter("app_version", description="Crashes on these builds inherit it."),
            OpenApiParameter("commit", description="The Git commit that they were made from."),
            OpenApiParameter("mapping_uuid", description="The UUID of an R8 mapping, sent alone."),
            OpenApiParameter("name", description="The file's name."),
        ],
        responses={
            201: OpenApiResponse(
                BuildUploadSerializer, "Indexed: the builds stored, and files skipped."
            ),
            202: OpenApiResponse(
                BuildUploadSerializer, "Received. Its `url` will give the outcome."
            ),
            422: OpenApiResponse(BuildUploadSerializer, "Nothing was stored; `detail` says why."),
        },
    )
    def post(self, request: Request) -> Response:
        """Upload a binary, a Breakpad file, an R8 mapping, a source bundle, or an archive."""
        upload, wants_to_wait = passes.once(request, _receive)
        if wants_to_wait:
            waiting.wait_for(request, upload, WAIT_SECONDS, "builds", "sources", "skipped")
        return Response(BuildUploadSerializer(upload).data, waiting.STATUSES[upload.status])


class BuildDetail(View):
    scopes = {"GET": READ_SCOPES, "DELETE": (Scope.ADMIN,)}
    serializer_class = BuildSerializer

    @extend_schema(responses=OpenApiResponse(BuildSerializer, "The build."))
    def get(self, request: Request, build_id: str) -> Response:
        """Show a build and its files."""
        return self.one(_with_commits(request, _get_build(build_id)))

    @extend_schema(responses={204: OpenApiResponse(description="The build is deleted.")})
    def delete(self, request: Request, build_id: str) -> Response:
        """Delete a build. The crashes that it named are resolved again."""
        access.require_all_projects(request, "Builds serve every project")
        delete_build(_get_build(build_id))
        return Response(status=status.HTTP_204_NO_CONTENT)


class BuildVersionDetail(View):
    scopes = {"PUT": (Scope.SYMBOLS,), "DELETE": (Scope.SYMBOLS,)}
    serializer_class = BuildSerializer

    @extend_schema(request=None, responses=OpenApiResponse(BuildSerializer, "The build."))
    def put(self, request: Request, build_id: str, version: str) -> Response:
        """Record that an app version ships a stored build, as uploading it again would."""
        build = _get_build(build_id)
        if not (app_version := clean_text("The app version", version)):
            raise ParseError("The app version is empty.")
        project_id = access.token_of(request).project_id or EVERY_PROJECT
        add_version(build, app_version, timezone.now(), project_id)
        return self.one(_with_commits(request, build))

    @extend_schema(responses={204: OpenApiResponse(description="The version is taken off.")})
    def delete(self, request: Request, build_id: str, version: str) -> Response:
        """Take a mistyped app version off a build. The crashes that inherited it follow."""
        versions = versions_named(version).filter(build=_get_build(build_id))
        if not versions.exists():
            raise NotFound(f"Build {build_id} has no app version {version}.")
        remove_versions(_given_for_token(request, versions, "version"))
        return Response(status=status.HTTP_204_NO_CONTENT)


class BuildCommitDetail(View):
    scopes = {"PUT": (Scope.SYMBOLS,), "DELETE": (Scope.SYMBOLS,)}
    serializer_class = BuildSerializer

    @extend_schema(request=None, responses=OpenApiResponse(BuildSerializer, "The build."))
    def put(self, request: Request, build_id: str, commit: str) -> Response:
        """Record a commit that a stored build was made from, as uploading it again would."""
        build = _get_build(build_id)
        if not (commit := _commit(commit)):
            raise ParseError("The commit is empty.")
        project_id = access.token_of(request).project_id or EVERY_PROJECT
        add_commit(build, commit, timezone.now(), project_id)
        return self.one(_with_commits(request, build))

    @extend_schema(responses={204: OpenApiResponse(description="The commit is taken off.")})
    def delete(self, request: Request, build_id: str, commit: str) -> Response:
        """Take a wrong commit off a build. Its links then use the next, if it has one."""
        commits = commits_named(commit).filter(build=_get_build(build_id))
        if not commits.exists():
            raise NotFound(f"Build {build_id} has no commit {commit}.")
        _given_for_token(request, commits, "commit").delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class BuildUploadDetail(View):
    scopes = {"GET": READ_SCOPES}
    serializer_class = BuildUploadSerializer

    @extend_schema(
        responses=OpenApiResponse(BuildUploadSerializer, "Its status, and what it held.")
    )
    def get(self, request: Request, id: UUID) -> Response:
        """Show what became of an upload of builds."""
        return self.one(access.get_or_404(BuildUpload.objects.all(), "build upload", pk=id))


class BuildFileDownload(View):
    scopes = {"GET": (Scope.SYMBOLS,)}

    @extend_schema(
        responses={
            (200, "application/octet-stream"): OpenApiResponse(bytes, "The file, as it is stored.")
        }
    )
    def get(self, request: Request, id: int) -> FileResponse:
        """Download one file of a build."""
        file = access.get_or_404(BuildFile.objects.all(), "build file", pk=id)
        return attachment(file.file.open("rb"), file.name)


def _get_build(build_id: str) -> Build:
    return access.get_or_404(Build.objects.all(), "build", build_id=build_id)


def _with_commits(request: Request, build: Build) -> Build:
    """Leave out the commits that do not count for the token's project."""
    if project_id := access.token_of(request).project_id:
        prefetch_related_objects([build], Prefetch("commits", commits_for(project_id)))
    return build


def _given_for_token(request: Request, rows: QuerySet[access.M], what: str) -> QuerySet[access.M]:
    """A token for one project may take off only what was given for that project."""
    if project_id := access.token_of(request).project_id:
        rows = rows.filter(project_id=project_id)
        if not rows.exists():
            raise PermissionDenied(
                f"The {what} was not given for this token's project alone, "
                "so this needs a token for all."
            )
    return rows


def _receive(request: Request) -> tuple[BuildUpload, bool]:
    """Store the request's file, and tell whether its sender wants to wait for the outcome."""
    with read_body(request, settings.CRASHBOARD_MAX_BUILD_BYTES, build_too_large) as body:
        app_version = clean_text("app_version", body.fields.get("app_version", ""))
        uuid = body.fields.get("mapping_uuid")
        name = _mapping_name(uuid) if uuid else body.name
        commit = _commit(body.fields.get("commit", ""))
        project_id = access.token_of(request).project_id
        upload = receive_build(body.chunks, name, app_version, project_id, commit)
    return upload, waiting.is_asked_for(body.fields)


def _commit(text: str) -> str:
    try:
        return clean_commit(text)
    except CommitError as error:
        raise ParseError(str(error)) from None


def _mapping_name(uuid: str) -> str:
    try:
        return f"{UUID(uuid.strip())}.txt"
    except ValueError:
        raise ParseError("mapping_uuid must be a UUID: 32 hex digits, dashes aside.") from None
