"""Changing what a user may do, and letting one set a password."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils.http import urlsafe_base64_encode

from crashboard.accounts.models import Role, User
from crashboard.web import links

logger = logging.getLogger(__name__)


class LastAdminError(Exception):
    pass


def set_role(user: User, role: str) -> None:
    with _keeping_an_admin(user):
        # A superuser would stay an admin whatever the role.
        User.objects.filter(pk=user.pk).update(role=role, is_superuser=False)


def set_active(user: User, active: bool) -> None:
    with _keeping_an_admin(user):
        User.objects.filter(pk=user.pk).update(is_active=active)


@contextmanager
def _keeping_an_admin(user: User) -> Iterator[None]:
    admins = User.objects.filter(Q(role=Role.ADMIN) | Q(is_superuser=True), is_active=True)
    with transaction.atomic():
        # Locked, so that two admins cannot remove each other at the same moment.
        list(admins.select_for_update())
        yield
        # One who was invited and has no password yet may never arrive.
        if not any(admin.has_usable_password() for admin in admins.all()):
            raise LastAdminError(
                f"{user.username} is the last admin who can sign in. "
                "Make someone else an admin first."
            )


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
