"""What some tests need from outside. A missing piece skips for a user and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
#: Downloads that later runs reuse.
CACHE = ROOT / ".cache"


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def program(*names):
    """Return the path of the first of these programs that is installed."""
    for name in names:
        if path := shutil.which(name):
            return path
    return unavailable(f"needs {' or '.join(names)} on PATH")


def corpus(name=""):
    """Return a path in the corpus of real crash reports, which is kept beside the checkout."""
    path = ROOT.parent / "shared" / "corpus" / name
    if not path.exists():
        unavailable(f"needs ../shared/corpus/{name}")
    return path
