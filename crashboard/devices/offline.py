"""The name that a device has without a database."""

from crashboard.devices.android import with_brand
from crashboard.devices.apple import apple_name


def offline_name(identifier: str, maker: str | None = None) -> str:
    """Return Apple's name, or the identifier after its maker, if that is known."""
    if name := apple_name(identifier):
        return name
    if maker and identifier:
        return with_brand(maker.capitalize() if maker.islower() else maker, identifier)
    return identifier
