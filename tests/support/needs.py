"""What some tests need from outside. A missing program skips for a user and fails in CI."""

import fcntl
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
#: Downloads that later runs reuse.
CACHE = ROOT / ".cache"
CORPUS = ROOT.parent / "shared" / "corpus"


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


@contextmanager
def cache_lock(name):
    """Let one of the parallel test processes at a time fill an entry of the cache."""
    CACHE.mkdir(exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def corpus(name=""):
    """Return a path in the corpus of real crash reports. A plain clone has none, and skips."""
    if not CORPUS.exists():
        pytest.skip("needs the corpus of real reports in ../shared/corpus")
    if not (CORPUS / name).exists():
        unavailable(f"needs ../shared/corpus/{name}")
    return CORPUS / name
