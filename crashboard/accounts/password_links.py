"""Links with which a user sets a password."""

import logging
from copy import copy
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils.http import urlsafe_base64_encode

from crashboard.accounts.models import User, new_salt
from crashboard.web import links

logger = logging.getLogger(__name__)


class LinkTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + user.link_salt


tokens = LinkTokens()


def password_link(user: User) -> str:
    """Return a URL that sets the user's password, once. It ends the user's earlier links."""
    end_links(user)
    return current_link(user)


def end_links(user: User) -> None:
    user.link_salt = new_salt()
    user.save(update_fields=["link_salt"])


def current_link(user: User) -> str:
    """Return a URL that works as long as the newest one that the user was given."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return links.absolute("set-password", uid, tokens.make_token(user))


def link_days() -> int:
    return timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT).days


def mail_password_link(user: User) -> bool:
    """Send the user a link, and tell whether a mail server took it.

    Anyone may ask for this mail, so earlier links end only once there is one to replace them.
    """
    if not (user.email and settings.CRASHBOARD_MAIL_IS_SET_UP):
        return False
    verb = "Reset" if user.has_usable_password() else "Set"
    renewed = copy(user)
    renewed.link_salt = new_salt()
    context = {"person": user, "link": current_link(renewed), "days": link_days()}
    body = render_to_string("accounts/password_link.txt", context)
    try:
        send_mail(f"{verb} your Crashboard password", body, None, [user.email])
    except (OSError, ValueError) as error:
        logger.error("The password link for user %s was not sent: %s", user.pk, error)
        return False
    renewed.save(update_fields=["link_salt"])
    return True
