"""The name to show for a stored device. One that has none keeps its identifier."""

from collections.abc import Iterable

from crashboard.devices.apple import apple_name


def device_name(identifier: str, project_id: int | None = None) -> str:
    return device_names([identifier], project_id)[identifier]


def device_names(identifiers: Iterable[str], project_id: int | None = None) -> dict[str, str]:
    """Name many devices in one query at most. A project adds what its own SDKs have said."""
    return {identifier: apple_name(identifier) or identifier for identifier in identifiers}
