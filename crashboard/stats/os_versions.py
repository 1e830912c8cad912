"""OS versions as pages name, order and filter by them."""

from collections.abc import Collection, Mapping
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import Q

from ingest.counts.os_versions import CountedOs, crashes_by_os
from ingest.formats.fields.os_versions import with_beta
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
    #: 0 if it is unknown.
    beta_number: int


class OsVersion(NamedTuple):
    """An OS version. What is unknown is ""."""

    name: str
    version: str
    beta: bool = False
    #: It stands for every version that starts with `version`, betas or not.
    is_major: bool = False
    #: None in a series, and for crashes that do not say which beta they were on.
    beta_number: int | None = None

    @classmethod
    def of(cls, environment: Environment) -> "OsVersion":
        name, version = environment.os_name, environment.os_version
        return cls(name, version, environment.beta, beta_number=environment.beta_number)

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
        return with_beta(label, self.beta, self.beta_number)

    @property
    def number_label(self) -> str:
        """The version without the OS's name, such as "26.4 beta 2"."""
        return self.version and with_beta(self.version, self.beta, self.beta_number)

    @property
    def search_value(self) -> str:
        return self.label if self.is_major and self.version else f"={self.series.label}"

    @property
    def series(self) -> "OsVersion":
        """What charts, links and filters know it as: the betas of a version are one series."""
        return self._replace(beta_number=None)

    @property
    def major(self) -> "OsVersion":
        return OsVersion(self.name, self.version.partition(".")[0], is_major=True)

    @property
    def order(self) -> OsVersionOrder:
        os = OsOrder(lacks_version=not self.version, lacks_name=not self.name, name=self.name)
        number = version_key(self.version)
        return OsVersionOrder(os, number, self.version, not self.beta, self.beta_number or 0)

    def matches(self, prefix: str = "") -> Q:
        """Select the rows of its series. `prefix` leads to their OS columns."""
        version = Q((f"{prefix}os_version", self.version))
        if self.is_major:
            version |= Q((f"{prefix}os_version__startswith", f"{self.version}."))
        else:
            version &= Q((f"{prefix}beta", self.beta))
        return Q((f"{prefix}os_name", self.name)) & version


def crashes_by_version(issue_ids: Collection[int]) -> dict[int, dict[OsVersion, int]]:
    """Count each issue's crashes by OS version, oldest first, with each numbered beta apart."""
    return {issue_id: _in_order(own) for issue_id, own in crashes_by_os(issue_ids).items()}


def _in_order(counts: Mapping[CountedOs, int]) -> dict[OsVersion, int]:
    by_version = {}
    for (name, version, beta, number), count in counts.items():
        by_version[OsVersion(name, version, beta, beta_number=number)] = count
    return dict(sorted(by_version.items(), key=lambda item: item[0].order))
