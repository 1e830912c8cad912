from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.forms import model_to_dict

from crashboard.digests.forms import SCHEDULE_FIELDS, SubscriptionForm, account_for
from crashboard.digests.models import WEEKDAYS, Subscription
from crashboard.management.installation_command import InstallationCommand, get_project
from ingest.models import Project

DAYS = [day.lower() for day in WEEKDAYS]


class Command(InstallationCommand):
    help = "Subscribe an address to a project's digest, or change its schedule."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--project", default="default", metavar="SLUG")
        parser.add_argument("--every", choices=Subscription.Every.values, help="Default: daily.")
        parser.add_argument("--day", choices=DAYS, type=str.lower, help="Default: monday.")
        parser.add_argument("--hour", type=int, help="0 to 23. Default: 8.")
        parser.add_argument("--timezone", metavar="ZONE", help="Default: the user's.")

    def handle(self, *, email: str, **options: Any) -> None:
        subscription = _subscription(get_project(options["project"]), email)
        options["weekday"] = options["day"] and DAYS.index(options["day"])
        given = {name: options[name] for name in SCHEDULE_FIELDS if options[name] is not None}
        data = model_to_dict(subscription, SCHEDULE_FIELDS) | given | {"email": email}
        if options["day"] and data["every"] != Subscription.Every.WEEKLY:
            raise CommandError("--day needs --every weekly.")
        form = SubscriptionForm(data, instance=subscription)
        if not form.is_valid():
            raise CommandError(
                " ".join(f"{name} {data[name]!r}: {form.errors[name][0]}" for name in form.errors)
            )
        form.save()
        self.stdout.write(
            f"{subscription.email} will hear {subscription.schedule} "
            f"of what is new in {subscription.project.slug} from now on."
        )
        if subscription.is_paused:
            self.stdout.write("Its digests are paused while its account is deactivated.")


def _subscription(project: Project, email: str) -> Subscription:
    """Find the address's subscription, or start one that belongs to the account with it."""
    if existing := project.subscriptions.filter(email__iexact=email.strip()).first():
        return existing
    user = account_for(project, email)
    return Subscription(project=project, user=user, timezone=(user or project).timezone)
