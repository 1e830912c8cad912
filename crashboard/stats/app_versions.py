"""Releases as a chart names and links them."""

from typing import NamedTuple
from urllib.parse import urlencode


class AppVersion(NamedTuple):
    """One release, or with no `release` the crashes that `label` describes."""

    label: str
    release: str = ""

    @classmethod
    def of(cls, release: str) -> "AppVersion":
        return cls(release, release)

    @property
    def params(self) -> str:
        """The query string of its crashes, or "" if no filter selects them."""
        return urlencode({"release": self.release}) if self.release else ""

    @property
    def beta(self) -> bool:
        """Charts hatch only the betas of an OS."""
        return False


UNKNOWN = AppVersion("Unknown or ambiguous")
OTHERS = AppVersion("Other versions")
