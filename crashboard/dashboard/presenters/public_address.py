"""Why apps may fail to reach the address in a DSN. It is judged by its text, and never tried."""

from ipaddress import ip_address
from urllib.parse import urlsplit

#: Names that no public DNS answers for.
_LOCAL_SUFFIXES = (".local", ".lan", ".internal", ".home.arpa", ".test")


def address_warnings(url: str) -> list[str]:
    parts = urlsplit(url)
    host = (parts.hostname or "").rstrip(".")
    if _means_this_device(host):
        return [
            f"No phone can reach {url}: on a phone, that address is the phone itself. "
            "On the server's own machine, an iOS simulator can, and so can an Android emulator "
            "that has 10.0.2.2 as the DSN's host and allows plain HTTP."
        ]
    warnings = []
    if _is_local(host):
        warnings.append(f"Only phones on your own network can reach {url}.")
    if parts.scheme == "http":
        warnings.append("Android and iOS refuse plain HTTP, unless the app makes an exception.")
    return warnings


def _means_this_device(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def _is_local(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_SUFFIXES)
