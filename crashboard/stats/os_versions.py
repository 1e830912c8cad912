"""OS versions as pages name, order, colour and filter by them."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Q

from ingest.models import Environment
from ingest.versions import VersionKey, version_key


class OsVersion(NamedTuple):
    """An OS version. What is unknown is ""."""

    name: str
    version: str
    beta: bool = False
    #: It stands for every version that starts with `version`, betas or not.
    is_major: bool = False

    @classmethod
    def of(cls, environment: Environment) -> "OsVersion":
        return cls(environment.os_name, environment.os_version, environment.beta)

    @classmethod
    def from_params(cls, params: Mapping[str, str]) -> "OsVersion | None":
        """Undo `params`."""
        if "os" not in params:
            return None
        if "major" in params:
            return cls(params["os"], params["major"], is_major=True)
        return cls(params["os"], params.get("version", ""), params.get("beta") == "1")

    @property
    def params(self) -> str:
        if self.is_major:
            return urlencode({"os": self.name, "major": self.version})
        return urlencode({"os": self.name, "version": self.version}) + "&beta=1" * self.beta

    @property
    def label(self) -> str:
        version = self.version or ("unknown" if self.name else "Unknown")
        return f"{self.name} {version}".strip() + " beta" * self.beta

    @property
    def search_value(self) -> str:
        return self.label if self.is_major and self.version else f"={self.label}"

    @property
    def major(self) -> "OsVersion":
        return OsVersion(self.name, self.version.partition(".")[0], is_major=True)

    @property
    def order(self) -> tuple[bool, bool, str, VersionKey, str, bool]:
        """By OS and then by number, a beta before its release, and the unknown last."""
        number = version_key(self.version)
        return not self.version, not self.name, self.name, number, self.version, not self.beta

    def matches(self, prefix: str = "") -> Q:
        """Select the rows of this version. `prefix` leads to their OS columns."""
        version = Q((f"{prefix}os_version", self.version))
        if self.is_major:
            version |= Q((f"{prefix}os_version__startswith", f"{self.version}."))
        else:
            version &= Q((f"{prefix}beta", self.beta))
        return Q((f"{prefix}os_name", self.name)) & version
