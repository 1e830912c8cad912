"""Writing counts in sentences."""


def plural(count: int, one: str, many: str = "") -> str:
    """Write "1 build" or "1,200 builds". `many` is for a noun that takes more than an s."""
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"
