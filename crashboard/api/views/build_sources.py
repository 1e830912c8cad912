from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.api import access
from crashboard.api.views.base import View
from crashboard.serializers.fields import Serializer
from symbols.models import Build, SourceSet
from symbols.sources.delete import delete_sources
from symbols.sources.read import stored_hashes


class SourceFileSerializer(Serializer):
    path = serializers.CharField(help_text="As the debug information names it.")
    sha256 = serializers.CharField(help_text="Of its text in UTF-8.")


class BuildSourcesSerializer(Serializer):
    files = SourceFileSerializer(many=True)


class BuildSources(View):
    scopes = {"GET": (Scope.SYMBOLS,), "DELETE": (Scope.ADMIN,)}
    serializer_class = BuildSourcesSerializer

    @extend_schema(responses=OpenApiResponse(BuildSourcesSerializer, "Its files, if it has any."))
    def get(self, request: Request, build_id: str) -> Response:
        """List a build's source files. To add some, upload a source bundle to `builds/`."""
        hashes = stored_hashes(build_id)
        return self.one({"files": [{"path": path, "sha256": hashes[path]} for path in hashes]})

    @extend_schema(responses={204: OpenApiResponse(description="The sources are deleted.")})
    def delete(self, request: Request, build_id: str) -> Response:
        """Delete a build's source files, and keep the build."""
        access.require_all_projects(request, "Builds serve every project")
        sets = SourceSet.objects.of_build(build_id)
        if not sets.exists():  # They may be waiting for their build.
            access.get_or_404(Build.objects.all(), "build", build_id=build_id)
        delete_sources(sets)
        return Response(status=status.HTTP_204_NO_CONTENT)
