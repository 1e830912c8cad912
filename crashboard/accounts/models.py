import hashlib
import secrets
from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from ingest.models import Project
from ingest.models.projects import validate_timezone


class Scope(models.TextChoices):
    """Something that a token or a role allows."""

    UPLOAD = "upload", "Upload crashes"
    SYMBOLS = "symbols", "Add and download builds"
    READ = "read", "Read issues and crashes"
    WRITE = "write", "Triage"
    ADMIN = "admin", "Everything"


class Role(models.TextChoices):
    ADMIN = "admin"
    MEMBER = "member"
    VIEWER = "viewer"


ROLE_SCOPES: dict[str, set[Scope]] = {
    Role.ADMIN: set(Scope),
    Role.MEMBER: set(Scope) - {Scope.ADMIN},
    Role.VIEWER: {Scope.READ},
}


def new_salt() -> str:
    return secrets.token_hex(16)


class User(AbstractUser):
    role = models.CharField(max_length=6, choices=Role, default=Role.MEMBER)
    timezone = models.CharField(
        "time zone", max_length=64, default="UTC", validators=[validate_timezone]
    )
    wants_mail = models.BooleanField("mail me when I am assigned or mentioned", default=True)
    #: Sessions and password links are signed with these, so a new value ends the earlier ones.
    #: While one is empty, Django's own signature holds.
    session_salt = models.CharField(max_length=32, blank=True, editable=False)
    link_salt = models.CharField(max_length=32, blank=True, editable=False)

    class Meta:
        ordering = ["username"]

    @property
    def effective_role(self) -> str:
        # `createsuperuser` is the way back in, and knows nothing of roles.
        return Role.ADMIN if self.is_superuser else self.role

    @property
    def scopes(self) -> set[Scope]:
        return ROLE_SCOPES[self.effective_role]

    def allows(self, scope: Scope) -> bool:
        return scope in self.scopes

    @property
    def uses_single_sign_on(self) -> bool:
        sso = settings.CRASHBOARD_OIDC
        if not sso:
            return False
        return any(identity.issuer == sso.issuer for identity in self.identities.all())

    @property
    def uses_only_single_sign_on(self) -> bool:
        return not self.has_usable_password() and self.uses_single_sign_on

    def get_session_auth_hash(self) -> str:
        of_password = super().get_session_auth_hash()
        if not self.session_salt:
            return of_password
        return salted_hmac(self.session_salt, of_password, algorithm="sha256").hexdigest()


class Identity(models.Model):
    """Who a user is at a provider of single sign-on. It is kept while that is turned off."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.TextField()
    #: The claim `sub`, which is unique only within its issuer.
    subject = models.TextField()

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_per_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_per_issuer"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class Token(models.Model):
    """An API credential. Only its hash is stored, so the secret is shown once."""

    name = models.CharField(max_length=100, blank=True)
    #: The hash of the secret.
    digest = models.CharField(max_length=64, unique=True, editable=False)
    #: The start of the secret, by which people recognise it.
    prefix = models.CharField(max_length=8, editable=False)
    scopes = models.JSONField()
    #: Null covers every project.
    project = models.ForeignKey(Project, models.CASCADE, null=True, blank=True, related_name="+")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    #: The form that asked for it, so that sending that form again makes no second token.
    form_id = models.UUIDField(null=True, unique=True, editable=False)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name or f"{self.prefix}…"

    @classmethod
    def issue(
        cls,
        scopes: Iterable[str],
        *,
        project: Project | None = None,
        name: str = "",
        created_by: User | None = None,
        form_id: UUID | None = None,
    ) -> str:
        """Create a token and return its secret."""
        secret = f"cb_{secrets.token_urlsafe(32)}"
        cls.objects.create(
            name=name,
            digest=cls.hash_of(secret),
            prefix=secret[:8],
            scopes=sorted({Scope(scope).value for scope in scopes}),
            project=project,
            created_by=created_by,
            form_id=form_id,
        )
        return secret

    @staticmethod
    def hash_of(secret: str) -> str:
        # The secret is 256 random bits, so a slow password hash would add nothing.
        return hashlib.sha256(secret.encode()).hexdigest()

    def allows(self, scope: Scope) -> bool:
        return scope in self.scopes or Scope.ADMIN in self.scopes

    def note_use(self) -> None:
        """Record the use, at most once an hour to spare each request a write."""
        now = timezone.now()
        if not self.last_used_at or now - self.last_used_at > timedelta(hours=1):
            Token.objects.filter(pk=self.pk).update(last_used_at=now)


class Attempt(models.Model):
    """A recent sign-in or request for mail, as one allowance of `throttle` counts it."""

    key = models.CharField(max_length=64, db_index=True)
    made_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return f"{self.key[:8]} at {self.made_at}"
