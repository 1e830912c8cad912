"""Links with which a user sets a password."""

import logging
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils.http import urlsafe_base64_encode

from crashboard.accounts.models import User
from crashboard.web import links

logger = logging.getLogger(__name__)


def password_link(user: User) -> str:
    """Return a URL that sets the user's password, once."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return links.absolute("set-password", uid, default_token_generator.make_token(user))


def link_days() -> int:
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days


def mail_password_link(user: User) -> bool:
    """Send the user a link, and tell whether a mail server took it."""
    if not (user.email and settings.CRASHBOARD_MAIL_IS_SET_UP):
        return False
    verb = "Reset" if user.has_usable_password() else "Set"
    context = {"person": user, "link": password_link(user), "days": link_days()}
    body = render_to_string("accounts/password_link.txt", context)
    try:
        send_mail(f"{verb} your Crashboard password", body, None, [user.email])
    except (OSError, ValueError) as error:
        logger.error("The password link for user %s was not sent: %s", user.pk, error)
        return False
    return True
