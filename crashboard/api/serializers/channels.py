"""Alert channels as JSON. A channel's URL goes in, and never comes out."""

from rest_framework import serializers

from crashboard.alerts.forms import MAX_URL
from crashboard.alerts.models import CHANNEL_EVENTS, Channel, Delivery
from crashboard.serializers.fields import Choice, Serializer, Text

EVENTS = [event.value for event in CHANNEL_EVENTS]


class ChannelChangeSerializer(Serializer):
    url = serializers.CharField(required=False, max_length=MAX_URL, help_text="Except for `mail`.")
    email = serializers.CharField(required=False, help_text="For `mail`.")
    name = serializers.CharField(required=False, allow_blank=True)
    events = serializers.ListField(child=Choice(EVENTS), default=EVENTS)


class NewChannelSerializer(ChannelChangeSerializer):
    type = Choice(Channel.Type.choices)


class DeliverySerializer(serializers.ModelSerializer[Delivery]):
    headline = Text()
    detail = Text(help_text="Why it was not sent, or not yet.")

    class Meta:
        model = Delivery
        fields = ["event", "headline", "status", "detail", "tries", "created_at", "tried_at"]


class ChannelSerializer(serializers.ModelSerializer[Channel]):
    name = Text()
    email = Text()
    events = serializers.ListField(child=serializers.ChoiceField(EVENTS))
    is_enabled = serializers.BooleanField(help_text="False once the receiver has answered 410.")
    last_results = DeliverySerializer(many=True)

    class Meta:
        model = Channel
        fields = [
            *("id", "type", "name", "email", "events"),
            *("is_enabled", "created_at", "last_results"),
        ]


class CreatedChannelSerializer(ChannelSerializer):
    secret = Text(help_text="Signs a webhook's requests. It is not shown again.")

    class Meta(ChannelSerializer.Meta):
        fields = [*ChannelSerializer.Meta.fields, "secret"]
