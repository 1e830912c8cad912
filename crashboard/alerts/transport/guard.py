"""Against SSRF: a webhook may reach only the public internet, and allowed networks."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_network

Address = IPv4Address | IPv6Address
Network = IPv4Network | IPv6Network

REFUSAL = (
    "The URL leads to a private or local address. "
    "To allow it, add its network to CRASHBOARD_WEBHOOK_NETWORKS."
)
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
#: Python counts these as global, in some or all of its releases.
_NOT_PUBLIC = [
    ip_network("168.63.129.16/32"),  # Azure's host, as seen from each of its machines
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("2001::/23"),  # protocol assignments, with Teredo's tunnels to IPv4
    ip_network("2002::/16"),  # 6to4's tunnels to IPv4
    ip_network("3fff::/20"),  # documentation
]


def is_allowed(address: Address, networks: Iterable[Network]) -> bool:
    target = _target(address)
    return _is_public(target) or any(target in network for network in networks)


def _target(address: Address) -> Address:
    """Return the IPv4 address that an IPv6 address stands for, if it does."""
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address


def _is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    if address.is_multicast or any(address in network for network in _NOT_PUBLIC):
        return False
    return address.is_global
