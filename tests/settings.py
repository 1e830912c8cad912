"""The product's settings, on a throw-away data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["CRASHBOARD_DATA"] = tempfile.mkdtemp(prefix="crashboard-tests-")
atexit.register(shutil.rmtree, os.environ["CRASHBOARD_DATA"], ignore_errors=True)
# The suite never touches an installation that the shell happens to point at.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
for name in ("CELERY_BROKER_URL", "CRASHBOARD_URL", "CRASHBOARD_STORAGE_URL", "EMAIL_URL"):
    os.environ.pop(name, None)
for name in [name for name in os.environ if name.startswith("CRASHBOARD_OIDC_")]:
    del os.environ[name]

from crashboard.settings import *  # noqa: E402, F403
from crashboard.settings import CRASHBOARD_DATA, DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file rather than memory, so that threads lock as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": str(CRASHBOARD_DATA / "test.sqlite3")}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
