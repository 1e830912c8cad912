"""Adding and changing a channel, for its page and for the API."""

from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from django import forms
from django.conf import settings

from crashboard.alerts.models import CHANNEL_EVENTS, Channel
from crashboard.alerts.transport import guard

MAX_URL = 2_000
NOT_A_URL = "Enter the whole URL, starting with https:// or http://."


class SecretUrlInput(forms.URLInput):
    """It is always empty, also in a form that comes back with errors."""

    def format_value(self, value: Any) -> None:
        return None


def validate_url(url: str) -> None:
    """Look no name up: what it stands for is checked each time that a message leaves."""
    try:
        parts = urlsplit(url)
        is_complete = parts.scheme in {"http", "https"} and parts.hostname and parts.port != 0
    except ValueError:
        is_complete = False
    if not is_complete:
        raise forms.ValidationError(NOT_A_URL)
    if not (url.isascii() and url.isprintable()) or " " in url:
        raise forms.ValidationError("Percent-encode its spaces and all that is not ASCII.")
    try:
        address = ip_address(parts.hostname or "")
    except ValueError:
        return
    if not guard.is_allowed(address, settings.CRASHBOARD_WEBHOOK_NETWORKS):
        raise forms.ValidationError(guard.REFUSAL)


class ChannelForm(forms.ModelForm[Channel]):
    """Give the project through `instance`. A saved channel keeps its type."""

    url = forms.CharField(
        label="URL",
        required=False,
        max_length=MAX_URL,
        validators=[validate_url],
        widget=SecretUrlInput({"autocomplete": "off"}),
        help_text="Of an incoming webhook. It is a secret, and is never shown again.",
    )
    events = forms.MultipleChoiceField(
        label="Alerts",
        choices=[(event.value, event.label) for event in CHANNEL_EVENTS],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one."},
    )
    form_id = forms.UUIDField(initial=uuid4, required=False, widget=forms.HiddenInput)

    class Meta:
        model = Channel
        fields = ["type", "url", "email", "name", "events"]
        help_texts = {"name": "Optional, such as “#crashes”."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["url"] = ""
        if self.instance.pk:
            self.fields["url"].help_text = "Leave it empty to keep the URL, which is never shown."
            unused = "url" if self.instance.type == Channel.Type.MAIL else "email"
            for name in ("type", "form_id", unused):
                del self.fields[name]
        else:
            self.initial["events"] = CHANNEL_EVENTS
            self.fields["type"].widget.choices = Channel.Type.choices

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"] or self.instance.url
        return url

    def clean_events(self) -> list[str]:
        return [event.value for event in CHANNEL_EVENTS if event in self.cleaned_data["events"]]

    def clean(self) -> None:
        channel_type = self.cleaned_data.get("type", self.instance.type)
        is_mail = channel_type == Channel.Type.MAIL
        needed, unused = ("email", "url") if is_mail else ("url", "email")
        # The page hides the other field, which may hold what was typed before.
        self.cleaned_data[unused] = ""
        self.errors.pop(unused, None)
        if channel_type and needed not in self.errors and not self.cleaned_data[needed]:
            self.add_error(needed, "This field is required.")

    def save(self, commit: bool = True) -> Channel:
        channel = self.instance
        if not channel.pk:
            channel.form_id = self.cleaned_data["form_id"]
            return super().save()
        # Only what changed is written, because a worker writes the other fields.
        channel.save(update_fields=self.changed_data)
        if {"url", "email"}.intersection(self.changed_data):
            channel.is_enabled, channel.paused_until = True, None
            channel.save(update_fields=["is_enabled", "paused_until"])
            channel.deliveries.make_due()
        return channel
