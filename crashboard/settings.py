"""Every setting, fed by the environment. docs/configuration.md describes them."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from crashboard.config import data_folder, email_url, oidc, storage_url
from crashboard.config.common import *  # noqa: F403
from crashboard.config.limits import *  # noqa: F403
from crashboard.config.values import parse_networks, parse_switch

django_stubs_ext.monkeypatch()
env = environ.Env()
PACKAGE_DIR = Path(__file__).parent

# The installation

CRASHBOARD_DATA = data_folder.prepare()
CRASHBOARD_CACHE = CRASHBOARD_DATA / "cache"
CRASHBOARD_URL = (
    env.str("CRASHBOARD_URL", default="").rstrip("/")
    or data_folder.remembered(CRASHBOARD_DATA, "url")
    or "http://127.0.0.1:8000"
)
public = urlsplit(CRASHBOARD_URL)
if public.scheme not in {"http", "https"} or not public.hostname or public.path:
    raise ImproperlyConfigured(
        f"CRASHBOARD_URL must look like https://crashes.example.com, not {CRASHBOARD_URL!r}."
    )
SECRET_KEY = env.str("CRASHBOARD_SECRET_KEY", default="") or data_folder.secret_key(CRASHBOARD_DATA)
DEBUG = parse_switch("CRASHBOARD_DEBUG", env.str("CRASHBOARD_DEBUG", default="").strip() or "false")

# Django

INSTALLED_APPS = [
    "crashboard",
    "crashboard.accounts",
    "crashboard.alerts",
    "crashboard.alerts.triggers",
    "crashboard.api",
    "crashboard.dashboard",
    "crashboard.devices",
    "crashboard.digests",
    "crashboard.sentry",
    "crashboard.sentry.cli",
    "crashboard.sources",
    "crashboard.upstream",
    "ingest",
    "symbols",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_filters",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "crashboard.web.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "crashboard.web.middleware.HostMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "crashboard.accounts.middleware.user_timezone",
    "crashboard.web.middleware.PageMessagesMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "crashboard.web.middleware.SignInMiddleware",
]
# The redirect would turn an upload to a route without its slash into a GET, and lose the crash.
APPEND_SLASH = False
ROOT_URLCONF = "crashboard.urls"
WSGI_APPLICATION = "crashboard.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package in a wheel, beside it in a checkout.
        "DIRS": [PACKAGE_DIR / "templates", PACKAGE_DIR.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
                "crashboard.dashboard.context_processors.navigation",
            ],
        },
    }
]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Access

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
ALLOWED_HOSTS = [
    f"[{public.hostname}]" if ":" in public.hostname else public.hostname,
    *("localhost", "127.0.0.1", "[::1]"),
    *env.list("CRASHBOARD_ALLOWED_HOSTS", default=[]),
]
CSRF_TRUSTED_ORIGINS = [CRASHBOARD_URL]
if public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    # Subdomains and the preload list are decisions for whoever owns the domain.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CRASHBOARD_OIDC = oidc.read(env.ENVIRON)
if CRASHBOARD_OIDC:
    INSTALLED_APPS += oidc.APPS
    MIDDLEWARE += oidc.MIDDLEWARE
    vars().update(oidc.allauth_settings(CRASHBOARD_OIDC))

# REST

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["crashboard.api.access.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["crashboard.api.access.HasScope"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "crashboard.api.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "crashboard.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Crashboard",
    "DESCRIPTION": "Upload native crashes and builds; read and triage issues.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "IssueStatus": "ingest.models.issues.Issue.Status",
        "JobStatus": "symbols.base.jobs.Job.Status",
        "FrameStatus": "crashboard.serializers.crashes.FRAME_STATUSES",
        "HintKind": "crashboard.serializers.crashes.HINT_KINDS",
        "CrashKind": "crashboard.serializers.crashes.KINDS",
        "BuildFileKind": "crashboard.api.serializers.builds.BUILD_FILE_KINDS",
        "ChannelType": "crashboard.alerts.models.Channel.Type",
        "ChannelEvent": "crashboard.api.serializers.channels.EVENTS",
        "StateEnum": "crashboard.upstream.models.Filing.State",
        "MatchState": "crashboard.serializers.stored_crashes.MATCH_STATES",
        "KindEnum": "ingest.models.issues.Activity.Kind",
    },
}

# Storage

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(env.str("DATABASE_URL"))
    if env.str("DATABASE_URL", default="")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": CRASHBOARD_DATA / "crashboard.sqlite3"}
}
database = DATABASES["default"]
if database.get("ENGINE") == "django.db.backends.sqlite3":
    database["OPTIONS"] = {
        "init_command": (
            # The page size only takes effect before the first write, so it comes first.
            "PRAGMA page_size=16384; PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;"
            # The log grows while anything reads for long. Cut it back to twice its usual size.
            f"PRAGMA journal_size_limit={32 * 1024 * 1024}"
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Each size of a batch is another large statement, and every thread would keep 128 of them.
        "cached_statements": 16,
    }
elif database.get("ENGINE") == "django.db.backends.postgresql":
    database["OPTIONS"] = {"connect_timeout": 5, **database.get("OPTIONS", {})}
    database["CONN_HEALTH_CHECKS"] = True
else:
    raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://.")
database["CONN_MAX_AGE"] = None

STORAGES = {
    "default": {
        "BACKEND": "django.core.files.storage.FileSystemStorage",
        "OPTIONS": {"location": CRASHBOARD_DATA / "builds"},
    },
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
HAS_STORAGE_URL = bool(env.str("CRASHBOARD_STORAGE_URL", default=""))
if HAS_STORAGE_URL:
    STORAGES["default"] = {
        "BACKEND": "symbols.base.s3.BucketStorage",
        "OPTIONS": storage_url.s3_options(env.str("CRASHBOARD_STORAGE_URL")),
    }

# Celery

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or "memory://"
if "://" not in CELERY_BROKER_URL:  # Celery would take it for the host of an AMQP broker.
    raise ImproperlyConfigured("CELERY_BROKER_URL must look like redis://host:6379/0.")
if CELERY_BROKER_URL.startswith("redis") and not find_spec("redis"):
    raise ImproperlyConfigured("A Redis CELERY_BROKER_URL needs Crashboard's extra [redis].")

# Mail

CRASHBOARD_MAIL_IS_SET_UP = bool(env.str("EMAIL_URL", default=""))
EMAIL_BACKEND = "crashboard.digests.mail.eml_backend.EmlBackend"
EMAIL_FILE_PATH = CRASHBOARD_DATA / "mail"
EMAIL_TIMEOUT = 20
CRASHBOARD_MAIL_STARTTLS_PORT: int | None = None
if CRASHBOARD_MAIL_IS_SET_UP:
    vars().update(email_url.mail_settings(env.str("EMAIL_URL")))
DEFAULT_FROM_EMAIL = env.str(
    "CRASHBOARD_MAIL_FROM", default=f"Crashboard <crashboard@{ALLOWED_HOSTS[0]}>"
)
if "@" not in DEFAULT_FROM_EMAIL:
    raise ImproperlyConfigured("CRASHBOARD_MAIL_FROM must look like Name <crashes@example.com>.")

# Alerts

CRASHBOARD_WEBHOOK_NETWORKS = parse_networks(
    "CRASHBOARD_WEBHOOK_NETWORKS", env.str("CRASHBOARD_WEBHOOK_NETWORKS", default="")
)
