"""Reading numbers, switches and networks from text, with errors that name the setting."""

from ipaddress import IPv4Network, IPv6Network, ip_network

from django.core.exceptions import ImproperlyConfigured

SWITCH_WORDS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0"), False),
}


def parse_switch(name: str, text: str) -> bool:
    word = text.strip().lower()
    if word not in SWITCH_WORDS:
        raise ImproperlyConfigured(f"{name} must be true or false, not {text!r}.")
    return SWITCH_WORDS[word]


def parse_number(name: str, text: str) -> int:
    if not text.strip().isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {text!r}.")
    return int(text)


def parse_networks(name: str, text: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(word) for word in text.replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(
            f"{name} must list networks such as 10.0.0.0/8,fd00::/8, but {error}."
        ) from None
