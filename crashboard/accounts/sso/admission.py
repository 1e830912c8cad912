"""Whether a person whom the provider has signed in may enter, and as which user."""

import re

from django.db import IntegrityError, transaction

from crashboard.accounts.models import Identity, User
from crashboard.accounts.sso.claims import Person
from crashboard.config.oidc import SingleSignOn

#: Leaves room for a number.
MAX_USERNAME_LENGTH = 140
DEACTIVATED = "Your account is deactivated. Ask an admin."


class NotAdmittedError(Exception):
    """Its message is for the person."""


def admit(person: Person, sso: SingleSignOn) -> User:
    _check_domain(person, sso)
    try:
        return _find_or_create_user(person, sso)
    except IntegrityError:
        # Another first sign-in took this identity, account or username meanwhile.
        return _find_or_create_user(person, sso)


@transaction.atomic
def _find_or_create_user(person: Person, sso: SingleSignOn) -> User:
    key = {"issuer": sso.issuer, "subject": person.subject}
    identity = Identity.objects.filter(**key).first()
    if not identity:
        user = _user_with_address(person, sso) or _create_user(person, sso)
        identity = Identity.objects.create(user=user, **key)
    if not identity.user.is_active:
        raise NotAdmittedError(DEACTIVATED)
    return identity.user


def _check_domain(person: Person, sso: SingleSignOn) -> None:
    if not sso.allowed_domains:
        return
    if not person.address:
        raise NotAdmittedError("The provider gave no usable e-mail address, and one is needed.")
    if person.domain not in sso.allowed_domains:
        raise NotAdmittedError(f"The domain of {person.address} is not allowed here.")
    if not person.is_verified:
        raise NotAdmittedError(f"The provider has not verified your address {person.address}.")


def _user_with_address(person: Person, sso: SingleSignOn) -> User | None:
    """A user's address can be trusted: only an admin or a provider's verdict puts it there."""
    users = User.objects.filter(email__iexact=person.address)
    if not person.address or not users:
        return None
    if not person.is_verified:
        raise NotAdmittedError(
            f"An account has the address {person.address}, but the provider has not verified "
            "that it is yours. Sign in with your password, or ask an admin."
        )
    active = [user for user in users if user.is_active]
    if not active:
        raise NotAdmittedError(DEACTIVATED)
    if len(active) > 1:
        raise NotAdmittedError(
            f"Several accounts have the address {person.address}. "
            "Ask an admin to leave it on yours alone."
        )
    # The provider may have passed the address on to somebody new.
    if active[0].identities.filter(issuer=sso.issuer).exists():
        raise NotAdmittedError(
            f"The account with the address {person.address} is linked to another user of the "
            "provider. If it is yours, ask an admin to unlink it."
        )
    return active[0]


def _create_user(person: Person, sso: SingleSignOn) -> User:
    address = person.address if person.is_verified else ""
    return User.objects.create_user(_free_username(person), address, role=sso.default_role)


def _free_username(person: Person) -> str:
    wanted = _as_username(person.preferred_username) or _as_username(person.address) or "user"
    username, number = wanted, 1
    while User.objects.filter(username__iexact=username).exists():
        number += 1
        username = f"{wanted}{number}"
    return username


def _as_username(text: str) -> str:
    """Keep what a username may hold, of the part before any "@"."""
    name = User.normalize_username(text).partition("@")[0]
    return "-".join(re.findall(r"[\w.+-]+", name))[:MAX_USERNAME_LENGTH]
