from django.conf import settings
from django.urls import reverse


def absolute(name: str, *args: object) -> str:
    """Return the public URL of a route, for mail, JSON and the terminal."""
    return f"{settings.CRASHBOARD_URL}{reverse(name, args=args)}"
