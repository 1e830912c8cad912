from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.serializers.repository import RepositorySerializer, SuggestedPrefixSerializer
from crashboard.api.views.base import View
from crashboard.sources import coverage
from crashboard.sources.models import Repository

ADMIN = (Scope.ADMIN,)


class RepositoryDetail(View):
    scopes = {"GET": (Scope.READ,), "PUT": ADMIN, "DELETE": ADMIN}
    serializer_class = RepositorySerializer

    @extend_schema(responses=OpenApiResponse(RepositorySerializer, "The repository."))
    def get(self, request: Request, slug: str) -> Response:
        """Show the repository that the project's frames link to."""
        return self.one(_stored(request, slug))

    @extend_schema(responses=OpenApiResponse(RepositorySerializer, "The repository, as stored."))
    def put(self, request: Request, slug: str) -> Response:
        """Set the repository and all its path prefixes."""
        project = access.get_project(request, slug)
        fields = self.valid(RepositorySerializer, request.data)
        repository = Repository(project=project, url=fields["url"], kind=fields["kind"])
        repository.path_prefixes = fields["prefixes"]
        repository.store()
        return self.one(repository)

    @extend_schema(responses={204: OpenApiResponse(description="It is removed.")})
    def delete(self, request: Request, slug: str) -> Response:
        """Remove the repository, and so all links."""
        _stored(request, slug).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class SuggestedPrefixes(View):
    scopes = {"GET": ADMIN}
    serializer_class = SuggestedPrefixSerializer

    @extend_schema(
        responses=OpenApiResponse(SuggestedPrefixSerializer(many=True), "A page of prefixes.")
    )
    def get(self, request: Request, slug: str) -> Response:
        """Suggest path prefixes for the files of recent builds that have none."""
        project = access.get_project(request, slug)
        files = coverage.source_files(project)
        return self.page(coverage.suggestions(Repository.of(project), files))


def _stored(request: Request, slug: str) -> Repository:
    repository = Repository.of(access.get_project(request, slug))
    if not repository.pk:
        raise NotFound(f"The project {slug} has no repository.")
    return repository
