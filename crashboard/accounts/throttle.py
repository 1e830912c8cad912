"""Slowing down password guessing and reset mail, with counts in the database.

A browser that has signed in to an account carries a signed cookie for it, and gets an allowance of
its own. So a stranger can use up only the allowances of strangers, whatever a proxy hides.
"""

import ipaddress
import math
import secrets
from datetime import datetime, timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.crypto import salted_hmac

from crashboard.accounts.models import Attempt, User

WINDOW = timedelta(minutes=15)
#: Wrong passwords in one window: for one account from one browser or address, from one address
#: for any account, and for one account from all unknown browsers together.
PER_CLIENT, PER_ADDRESS, PER_ACCOUNT = 5, 30, 30
MAILS_PER_MAILBOX, MAILS_PER_ADDRESS = 3, 10

COOKIE = "known_browser"
COOKIE_AGE = timedelta(days=365)

#: What is counted, and how many of it a window allows.
Allowances = dict[tuple[str, ...], int]


class ThrottledError(Exception):
    def __init__(self, wait: timedelta) -> None:
        self.seconds = max(1, math.ceil(wait.total_seconds()))
        minutes = math.ceil(self.seconds / 60)
        super().__init__(f"Too many attempts. Try again in {minutes} minute{pluralize(minutes)}.")


def count_sign_in(request: HttpRequest, username: str) -> list[Attempt]:
    """Count a guess before it is checked, so that parallel guesses gain nothing."""
    if browser := request.get_signed_cookie(COOKIE, "", salt=username, max_age=COOKIE_AGE):
        return _count({("browser", browser): PER_CLIENT})
    address = client_address(request)
    return _count(
        {
            ("client", address, username): PER_CLIENT,
            ("address", address): PER_ADDRESS,
            ("account", username): PER_ACCOUNT,
        }
    )


def count_mail(request: HttpRequest, email: str) -> None:
    _count(
        {
            ("mailbox", email.casefold()): MAILS_PER_MAILBOX,
            ("mail from", client_address(request)): MAILS_PER_ADDRESS,
        }
    )


def refund(attempts: list[Attempt]) -> None:
    Attempt.objects.filter(pk__in=[attempt.pk for attempt in attempts]).delete()


def remember_browser(response: HttpResponseBase, user: User) -> None:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_hex(16),
        salt=user.username,
        max_age=COOKIE_AGE,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def client_address(request: HttpRequest) -> str:
    """Return the client's IPv4 address or IPv6 network.

    A peer on a private network is taken for a proxy, and believed about the hop before it. One
    that lies escapes the counts by address, but not the count by account.
    """
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META["REMOTE_ADDR"]]
    client = "unknown"
    for hop in reversed(hops):
        try:
            address = ipaddress.ip_address(hop.strip())
        except ValueError:
            break
        address = getattr(address, "ipv4_mapped", None) or address
        prefix = 32 if address.version == 4 else 64
        client = str(ipaddress.ip_network((address.packed, prefix), strict=False))
        if address.is_global:
            break
    return client


def _count(allowances: Allowances) -> list[Attempt]:
    now = timezone.now()
    # Keyed hashes, because people type their password into the name field.
    limits = {
        salted_hmac(__name__, ascii(what), algorithm="sha256").hexdigest(): limit
        for what, limit in allowances.items()
    }
    Attempt.objects.filter(made_at__lte=now - WINDOW).delete()
    attempts = Attempt.objects.bulk_create(Attempt(key=key, made_at=now) for key in limits)
    others = Attempt.objects.exclude(pk__in=[attempt.pk for attempt in attempts])
    newest_first = others.order_by("-made_at").values_list("made_at", flat=True)
    # An allowance opens again when the oldest attempt that fills it leaves the window.
    blocking: list[datetime] = []
    for key, limit in limits.items():
        blocking += newest_first.filter(key=key)[limit - 1 : limit]
    if blocking:
        refund(attempts)
        raise ThrottledError(max(blocking) + WINDOW - now)
    return attempts
