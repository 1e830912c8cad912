from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope, Token
from crashboard.api import access
from crashboard.api.views.base import View
from crashboard.serializers.fields import Serializer, Text


class OwnTokenSerializer(Serializer):
    scopes = serializers.SerializerMethodField(help_text="With admin, all of them.")
    project = Text(source="project.slug", help_text="Null if it covers all.")

    def get_scopes(self, token: Token) -> list[str]:
        return [scope.value for scope in Scope if token.allows(scope)]


class OwnToken(View):
    scopes = {"GET": tuple(Scope)}
    serializer_class = OwnTokenSerializer

    @extend_schema(responses=OpenApiResponse(OwnTokenSerializer, "What the token allows."))
    def get(self, request: Request) -> Response:
        """Show the scopes and the project of the token that asks."""
        return self.one(access.token_of(request))
