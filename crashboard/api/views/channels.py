from typing import Any

from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from crashboard.accounts.models import Scope
from crashboard.alerts.announce import queue_test
from crashboard.alerts.forms import ChannelForm
from crashboard.alerts.models import Channel
from crashboard.api import access
from crashboard.api.serializers.channels import (
    ChannelChangeSerializer,
    ChannelSerializer,
    CreatedChannelSerializer,
    NewChannelSerializer,
)
from crashboard.api.views.base import View

ADMIN = (Scope.ADMIN,)


class Channels(View):
    scopes = {"GET": ADMIN, "POST": ADMIN}
    serializer_class = ChannelSerializer

    @extend_schema(responses=OpenApiResponse(ChannelSerializer(many=True), "A page of channels."))
    def get(self, request: Request, slug: str) -> Response:
        """List the channels that get the project's alerts, without their URLs."""
        return self.page(access.get_project(request, slug).channels.shared())

    @extend_schema(
        request=NewChannelSerializer,
        responses={201: OpenApiResponse(CreatedChannelSerializer, "The new channel.")},
    )
    def post(self, request: Request, slug: str) -> Response:
        """Add a channel. Only this answer holds a webhook's secret."""
        project = access.get_project(request, slug)
        channel = _save(Channel(project=project), self.valid(NewChannelSerializer, request.data))
        return Response(CreatedChannelSerializer(channel).data, status.HTTP_201_CREATED)


class ChannelDetail(View):
    scopes = {"GET": ADMIN, "PATCH": ADMIN, "DELETE": ADMIN}
    serializer_class = ChannelSerializer

    @extend_schema(responses=OpenApiResponse(ChannelSerializer, "The channel."))
    def get(self, request: Request, id: int) -> Response:
        """Show a channel and its last results."""
        return self.one(_channel(request, id))

    @extend_schema(
        request=ChannelChangeSerializer,
        responses=OpenApiResponse(ChannelSerializer, "The changed channel."),
    )
    def patch(self, request: Request, id: int) -> Response:
        """Change a channel. A new URL turns it on again, and a webhook keeps its secret."""
        channel = _channel(request, id)
        stored = {"email": channel.email, "name": channel.name, "events": channel.events}
        return self.one(_save(channel, stored | self.valid(ChannelChangeSerializer, request.data)))

    @extend_schema(responses={204: OpenApiResponse(description="It is removed.")})
    def delete(self, request: Request, id: int) -> Response:
        """Remove a channel, with the alerts that are waiting for it."""
        _channel(request, id).delete()
        return Response(status=status.HTTP_204_NO_CONTENT)


class ChannelTest(View):
    scopes = {"POST": ADMIN}
    serializer_class = ChannelSerializer

    @extend_schema(
        request=None, responses={202: OpenApiResponse(ChannelSerializer, "The test is queued.")}
    )
    def post(self, request: Request, id: int) -> Response:
        """Send a test message. Its outcome appears in the channel's `last_results`."""
        channel = _channel(request, id)
        queue_test(channel)
        return self.one(channel, status.HTTP_202_ACCEPTED)


def _channel(request: Request, id: int) -> Channel:
    return access.get_or_404(access.covered(request, Channel.objects.shared()), "channel", pk=id)


def _save(channel: Channel, values: dict[str, Any]) -> Channel:
    form = ChannelForm(values, instance=channel)
    if not form.is_valid():
        raise serializers.ValidationError(dict(form.errors))
    return form.save()
