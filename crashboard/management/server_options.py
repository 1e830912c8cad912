"""What `serve`, `web`, `worker` and `scheduler` share."""

import os
from argparse import ArgumentParser, ArgumentTypeError

from django.conf import settings
from django.core.management import CommandError
from django.core.management.base import OutputWrapper

from crashboard.runtime import web_server


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(f"must be a number from 1 up, not {text!r}")
    return int(text)


def add_address_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="Address to listen on.")
    parser.add_argument("--port", type=int, default=8000, help="Port to listen on.")


def require_address(host: str, port: int) -> None:
    if not 0 < port < 2**16:
        raise CommandError(f"--port must lie between 1 and 65535, not {port}.")
    try:
        web_server.check_address(host, port)
    except OSError as error:
        raise CommandError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from None


def require_broker() -> None:
    if settings.CELERY_BROKER_URL.startswith("memory:"):
        raise CommandError(
            "The memory:// broker reaches only its own process. Set CELERY_BROKER_URL, such as "
            "redis://127.0.0.1:6379/0, or run `crashboard serve`."
        )


def warn_of_own_secret_key(stderr: OutputWrapper) -> None:
    if not os.environ.get("CRASHBOARD_SECRET_KEY"):
        stderr.write(
            "Using the secret key in the data folder. Unless every process shares that folder, "
            "give them all one CRASHBOARD_SECRET_KEY, or sign-ins and links in mail will fail."
        )
