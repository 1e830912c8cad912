"""OS versions as pages name, order and filter by them."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Q

from ingest.models import Environment
from ingest.versions import VersionKey, version_key


class OsOrder(NamedTuple):
    """Sorts by OS, with unknown versions and then unknown OSes last."""

    lacks_version: bool
    lacks_name: bool
    name: str


class OsVersionOrder(NamedTuple):
    """Sorts by OS and then by number, with a beta before its release."""

    os: OsOrder
    number: VersionKey
    #: Keeps "14" and "14.0" in a fixed order.
    text: str
    is_release: bool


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
        """The inverse of `params`."""
        if "os" not in params:
            return None
        if "major" in params:
            return cls(params["os"], params["major"], is_major=True)
        return cls(params["os"], params.get("version", ""), params.get("beta") == "1")

    @property
    def params(self) -> str:
        if self.is_major:
            return urlencode({"os": self.name, "major": self.version})
        params = {"os": self.name, "version": self.version}
        if self.beta:
            params["beta"] = "1"
        return urlencode(params)

    @property
    def label(self) -> str:
        version = self.version or ("unknown" if self.name else "Unknown")
        label = f"{self.name} {version}".strip()
        return f"{label} beta" if self.beta else label

    @property
    def number_label(self) -> str:
        """The version without the OS's name, such as "26.4 beta"."""
        return f"{self.version} beta" if self.beta and self.version else self.version

    @property
    def search_value(self) -> str:
        return self.label if self.is_major and self.version else f"={self.label}"

    @property
    def major(self) -> "OsVersion":
        return OsVersion(self.name, self.version.partition(".")[0], is_major=True)

    @property
    def order(self) -> OsVersionOrder:
        os = OsOrder(lacks_version=not self.version, lacks_name=not self.name, name=self.name)
        return OsVersionOrder(os, version_key(self.version), self.version, is_release=not self.beta)

    def matches(self, prefix: str = "") -> Q:
        """Select the rows of this version. `prefix` leads to their OS columns."""
        version = Q((f"{prefix}os_version", self.version))
        if self.is_major:
            version |= Q((f"{prefix}os_version__startswith", f"{self.version}."))
        else:
            version &= Q((f"{prefix}beta", self.beta))
        return Q((f"{prefix}os_name", self.name)) & version
