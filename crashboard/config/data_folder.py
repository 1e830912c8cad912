"""The installation's data folder, and the secret key kept in it."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

SECRET_KEY = "secret_key"


def prepare() -> Path:
    folder = Path(os.environ.get("CRASHBOARD_DATA") or user_data_path("crashboard"))
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot create the data folder {folder}: {error.strerror}. Set CRASHBOARD_DATA."
        ) from None
    return folder


def secret_key(folder: Path) -> str:
    """Return the stored key, making one on the first start."""
    path = folder / SECRET_KEY
    if not path.exists():
        # A link is atomic and never replaces a file, so processes that start together agree.
        with _draft(folder, secrets.token_urlsafe(50)) as draft, suppress(FileExistsError):
            os.link(draft, path)
    return path.read_text().strip()


def replace_secret_key(folder: Path, key: str) -> None:
    with _draft(folder, key) as draft:
        draft.replace(folder / SECRET_KEY)


def remember(folder: Path, name: str, value: str) -> None:
    """Keep a fact about how `serve` runs, for commands in shells with another environment."""
    (folder / name).write_text(value)


def remembered(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text().strip()
    except FileNotFoundError:
        return ""


@contextmanager
def _draft(folder: Path, text: str) -> Iterator[Path]:
    """Provide a temporary file that only its owner can read, with its text synced to the disk."""
    descriptor, name = tempfile.mkstemp(dir=folder)
    try:
        with os.fdopen(descriptor, "w") as file:
            file.write(text)
            file.flush()
            os.fsync(descriptor)
        yield Path(name)
    finally:
        Path(name).unlink(missing_ok=True)
