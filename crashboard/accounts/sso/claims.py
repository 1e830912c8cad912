"""What a provider says about a person, whichever provider it is."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

Claims = dict[str, Any]

GOOGLE = "https://accounts.google.com"
MAX_ADDRESS_LENGTH = 254


@dataclass(frozen=True)
class Person:
    #: The provider's lasting id for them.
    subject: str
    preferred_username: str
    address: str
    is_verified: bool

    @property
    def domain(self) -> str:
        return self.address.rpartition("@")[2].lower()


def person_from(id_token: Claims, userinfo: Claims) -> Person:
    """Providers divide the claims between these two. A verdict holds for the address beside it."""
    address = _address(userinfo) or _address(id_token)
    verdicts = []
    for claims in (id_token, userinfo):
        # Entra ID has only xms_edov, "e-mail domain owner verified".
        verdict = claims.get("email_verified", claims.get("xms_edov"))
        if address and verdict is not None and _address(claims).lower() == address.lower():
            verdicts.append(str(verdict).lower() in {"true", "1"})
    claims = id_token | userinfo
    return Person(
        subject=str(id_token["sub"]),
        preferred_username=str(claims.get("preferred_username") or ""),
        address=address,
        is_verified=bool(verdicts) and all(verdicts) and not _is_private_google_account(claims),
    )


def _address(claims: Claims) -> str:
    address = str(claims.get("email"))
    try:
        validate_email(address)
    except ValidationError:
        return ""
    # Ignoring case, some letters of other scripts equal Latin ones.
    return address if address.isascii() and len(address) <= MAX_ADDRESS_LENGTH else ""


def _is_private_google_account(claims: Claims) -> bool:
    """Anyone can open one with their address at work, and it stays verified after they leave."""
    is_gmail = _address(claims).lower().endswith(("@gmail.com", "@googlemail.com"))
    # "hd" names the organisation that manages the account.
    return claims.get("iss") == GOOGLE and not is_gmail and not claims.get("hd")
