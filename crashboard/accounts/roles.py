"""Changing a user's role, or deactivating one, without losing the last admin."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q

from crashboard.accounts.models import Role, User, new_salt


class LastAdminError(Exception):
    pass


def set_role(user: User, role: str) -> None:
    with _keeping_an_admin(user):
        # A superuser would stay an admin whatever the role.
        User.objects.filter(pk=user.pk).update(role=role, is_superuser=False)


def set_active(user: User, active: bool) -> None:
    """Either change ends the user's sessions and password links for good."""
    with _keeping_an_admin(user):
        changing = User.objects.filter(pk=user.pk).exclude(is_active=active)
        changing.update(is_active=active, session_salt=new_salt(), link_salt=new_salt())


@contextmanager
def _keeping_an_admin(user: User) -> Iterator[None]:
    admins = User.objects.filter(Q(role=Role.ADMIN) | Q(is_superuser=True), is_active=True)
    with transaction.atomic():
        # Locked, so that two admins cannot remove each other at the same moment.
        list(admins.select_for_update())
        yield
        # One who was invited and has no password yet may never arrive, and a provider may fail.
        if not any(admin.has_usable_password() for admin in admins.all()):
            raise LastAdminError(
                f"{user.username} is the last admin who can sign in with a password. "
                "Make someone else who has one an admin first."
            )
