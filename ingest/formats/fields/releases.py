"""The app version that a Sentry release names."""

from symbols.base.text import printable

MAX_LENGTH = 100


def version_of(release: object) -> str | None:
    """Return "1.2.0" for "com.example.app@1.2.0+42". Other names, such as a commit, stay."""
    if not isinstance(release, str):
        return None
    name = printable(release[: 10 * MAX_LENGTH]).strip()
    without_package = name.rpartition("@")[2] or name
    without_build = without_package.partition("+")[0] or without_package
    return without_build.strip()[:MAX_LENGTH] or None
