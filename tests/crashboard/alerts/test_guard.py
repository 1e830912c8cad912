"""The guard is a function of addresses, so nothing here connects or looks a name up."""

from ipaddress import ip_address

import pytest
from django.core.exceptions import ImproperlyConfigured

from crashboard.alerts.transport.guard import is_allowed
from crashboard.config.values import parse_networks

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9 168.63.129.16
    169.254.169.254 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1
    224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ff0e::1 2001:db8::1
    ::ffff:127.0.0.1 ::ffff:169.254.169.254 ::127.0.0.1 ::ffff:0:10.0.0.1
    64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1:: 2001:0:4136:e378:8000:63bf:80ff:fffe
"""
PUBLIC = "1.1.1.1 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::1.1.1.1"


def allowed(addresses, setting=""):
    networks = parse_networks("NAME", setting)
    return [each for each in addresses.split() if is_allowed(ip_address(each), networks)]


def test_only_public_addresses_are_allowed():
    assert allowed(NOT_PUBLIC + PUBLIC) == PUBLIC.split()


def test_the_setting_allows_its_networks_and_no_others():
    assert allowed(NOT_PUBLIC, "127.0.0.0/8, fd00::/8 192.168.1.1") == [
        *("127.0.0.1", "127.255.0.9", "192.168.1.1", "fd00:ec2::254", "::ffff:127.0.0.1")
    ]
    assert allowed(PUBLIC, "127.0.0.0/8") == PUBLIC.split()


@pytest.mark.parametrize("setting", ["intranet", "10.0.0.0/33", "10.1.2.3/8", "*", "10.0.0.0/8;"])
def test_a_malformed_network_is_refused(setting):
    with pytest.raises(ImproperlyConfigured, match="NAME must list networks"):
        parse_networks("NAME", setting)
