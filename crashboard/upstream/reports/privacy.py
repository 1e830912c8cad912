"""Take what is private out of a crash's text before it leaves."""

import re

#: Longer text is cut first, which also bounds the patterns' work.
MAX_TEXT = 1_000

_REMOVALS = [
    # https://user:token@example.com/a?key=1    file:///Users/ada/Library/model.bin
    (r"\b[a-zA-Z][a-zA-Z0-9+.-]{1,15}://[^\s'\"”<>]+", "<url>"),
    # /Users/Ada King/src/pool.cc    C:\Users\ada    /home/ada
    (r"(?:\b[A-Za-z]:)?[/\\](?:Users|home)[/\\](?:[^/\\\n'\":]{1,40}(?=[/\\])|[^\s/\\'\"]+)", "~"),
    # ~/Library/Application Support/Notes/a.db    /data/app/~~Qx==/com.example-1/lib/arm64/liba.so
    (r"(?<![\w.])(?:~|[A-Za-z]:|\.{1,2})?[/\\](?:[^\s/\\'\"]+(?: [A-Z][^\s/\\'\"]*)*[/\\])+", "…/"),
    (r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", "<email>"),
    # Vendor and advertising ids, and both forms of an Apple device's UDID
    (r"\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b", "<id>"),
    (r"\b[0-9a-fA-F]{8}-[0-9a-fA-F]{16}\b|\b[0-9a-fA-F]{16,}\b", "<id>"),
    # An IMEI; a MAC address; an IP address
    (r"\b\d{14,}\b|\b(?:[0-9a-fA-F]{2}:){5}[0-9a-fA-F]{2}\b|\b(?:\d{1,3}\.){3}\d{1,3}\b", "<id>"),
    # token=abc    serial: R58M12ABCDE    Bearer abc
    (
        r"(?i)(?:(?<=token)|(?<=secret)|(?<=password)|(?<=api_key)|(?<=apikey)|(?<=serial)"
        r"|(?<=udid)|(?<=android_id)|(?<=device_id)) ?[=:] ?[^\s:=]\S*|(?<=bearer) \S+",
        " <removed>",
    ),
]
_PATTERNS = [(re.compile(pattern), replacement) for pattern, replacement in _REMOVALS]


def scrub(text: str) -> str:
    """Remove folders, addresses of people and machines, identifiers and labelled secrets."""
    text = text[:MAX_TEXT]
    for pattern, replacement in _PATTERNS:
        text = pattern.sub(replacement, text)
    return text


def base_name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]
