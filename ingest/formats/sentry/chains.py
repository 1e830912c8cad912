"""Chained exceptions: which one began the trouble, and which only passed it on."""

from ingest.formats.sentry.kinds import listed
from ingest.formats.unwrap.embedded_json import Node

MAX_CHAIN = 20


def chain_of(event: Node) -> list[Node]:
    """Return the first exception that has a stack, and then those that wrapped it in turn."""
    exceptions = listed(event["exception"])
    chain = _linked_by_ids(exceptions) or _linked_by_order(exceptions)
    for position, exception in enumerate(chain):
        if exception["stacktrace"]["frames"]:
            return chain[position:][:MAX_CHAIN]
    return chain[:MAX_CHAIN]


def type_of(exception: Node, platform: str | None) -> str | None:
    """Return an exception's type, which for Java includes its package."""
    name, package = exception["type"].text, exception["module"].text
    return f"{package}.{name}" if platform == "java" and name and package else name


def _linked_by_ids(exceptions: list[Node]) -> list[Node]:
    """Follow the causes from the outermost exception, passing over suppressed ones."""
    causes: dict[int | None, Node] = {}
    for exception in exceptions:
        mechanism = exception["mechanism"]
        if mechanism["exception_id"].number is None:
            return []
        if mechanism["type"].text != "suppressed":
            causes[mechanism["parent_id"].number] = exception
    chain = []
    parent = None
    while parent in causes:
        chain.append(causes.pop(parent))
        parent = chain[-1]["mechanism"]["exception_id"].number
    return chain[::-1]


def _linked_by_order(exceptions: list[Node]) -> list[Node]:
    """The protocol lists the outermost last, but React Native and Flutter list it first."""
    if exceptions and _is_outermost(exceptions[0]) and not _is_outermost(exceptions[-1]):
        return exceptions[::-1]
    return exceptions


def _is_outermost(exception: Node) -> bool:
    return exception["mechanism"]["type"].text not in (None, "chained", "generic")
