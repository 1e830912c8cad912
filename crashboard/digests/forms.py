from typing import Any

from django import forms
from django.utils import timezone

from crashboard.accounts.forms import timezone_select
from crashboard.accounts.models import User
from crashboard.digests import scheduling
from crashboard.digests.models import Subscription, new_token
from ingest.models import Project

SCHEDULE_FIELDS = ["every", "weekday", "hour", "timezone"]


class SubscriptionForm(forms.ModelForm[Subscription]):
    """Give the project, and the user if there is one, through `instance`."""

    class Meta:
        model = Subscription
        fields = ["email", *SCHEDULE_FIELDS]
        widgets = {"timezone": timezone_select()}

    def __init__(self, *args: Any, any_address: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        user = self.instance.user
        self.lacks_address = not (any_address or self.instance.email or (user and user.email))
        if not any_address:
            self.fields["email"] = _own_address_field(self.instance)

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"].lower()
        others = self.instance.project.subscriptions.exclude(pk=self.instance.pk)
        if others.filter(email=email).exists():
            raise forms.ValidationError(
                "This address already gets the project's digest. "
                "The link at the foot of each mail stops that, and so can an admin."
            )
        return email

    def save(self, commit: bool = True) -> Subscription:
        subscription = self.instance
        if not subscription.pk:
            subscription.user = subscription.user or account_for(
                subscription.project, subscription.email
            )
            return super().save()
        # Only what changed is written, because a scheduler may have moved the watermark since.
        changed = set(self.changed_data)
        if changed.intersection(SCHEDULE_FIELDS):
            subscription.next_at = subscription.time_after(timezone.now())
            changed.add("next_at")
        if "email" in changed:
            # Whoever reads the old address loses the power to unsubscribe the new one.
            subscription.token = new_token()
            changed.add("token")
        subscription.save(update_fields=changed)
        scheduling.make_due(subscription.digests.all())
        return subscription


def account_for(project: Project, email: str) -> User | None:
    """Return the account that a new subscription of this address belongs to."""
    users = User.objects.filter(email__iexact=email.strip()).exclude(subscriptions__project=project)
    return users.filter(is_active=True).first()


def _own_address_field(subscription: Subscription) -> forms.ChoiceField:
    """Offer only what an admin has entered, for the subscription or for its account."""
    addresses = [subscription.email, subscription.user.email if subscription.user else ""]
    choices = [(address, address) for address in dict.fromkeys(addresses) if address]
    advice = "An admin can change your account's address."
    return forms.ChoiceField(
        label="Address",
        choices=choices,
        help_text=advice,
        error_messages=dict.fromkeys(
            ("required", "invalid_choice"), "Digests go only to your own address."
        ),
    )
