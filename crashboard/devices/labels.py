"""A device in plain text, where nothing can be hovered over."""


def device_label(identifier: str, name: str) -> str:
    """Such as "iPhone 17 Pro (iPhone18,1)". A name that holds the identifier stands alone."""
    return name if is_in_name(identifier, name) else f"{name} ({identifier})"


def is_in_name(identifier: str, name: str) -> bool:
    """Tell whether the name is the identifier, at most with a maker before it."""
    return f" {name}".casefold().endswith(f" {identifier}".casefold())
