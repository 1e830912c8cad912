"""An event's tags and its installation. Nothing else that identifies a person is taken."""

import re
from collections.abc import Iterator
from itertools import islice

from ingest.formats.unwrap.embedded_json import Node, walk
from symbols.base.text import printable

MAX_TAGS = 20
MAX_CONSIDERED = 200
MAX_LENGTH = 100
#: A shorter field of the user, such as an id of "1", equals other values by chance.
MIN_PERSONAL = 4

# user     user.email     userId     customer_id     client-ip     ip_address     device.name
PERSONAL_KEY = re.compile(
    r"(?:^|_)(?:user(?:_?(?:id|name))?$|e_?mail|phone|ip(?:v[46])?(?:_?addr(?:ess)?)?(?:_|$)"
    r"|remote_addr|(?:customer|account|member|player|device|install(?:ation)?)_?(?:id|name)$"
    r"|(?:first|last|full|nick|display|server|host)_?name$|guid$)"
)
# ann@example.com     203.0.113.7     2001:db8::7
EMAIL = re.compile(r"[\w+-]@[a-z][\w-]*+\.[a-z]", re.IGNORECASE)
IP_ADDRESS = re.compile(
    r"(?<![\w.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\w)"
    r"|(?<![\w:])(?=[0-9a-f:]*::|(?:[0-9a-f]++:){7})(?=[a-f:]*\d)[0-9a-f:]{3,39}+(?!\w)",
    re.IGNORECASE,
)
# The "rI" of "userId", and the dot of "user.id"
WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")


def tags_of(event: Node) -> dict[str, str]:
    """Return the environment and the first of the app's tags, less those about a person."""
    personal = _personal_values(event)
    tags = {}
    if environment := _text(event["environment"]):
        tags["environment"] = environment
    for name, node in islice(_pairs(event["tags"]), MAX_CONSIDERED):
        key, value = _text(name).replace(":", "."), _text(node)
        if key and value and len(tags) < MAX_TAGS and not _is_personal(key, value, personal):
            tags.setdefault(key, value)
    return tags


def install_of(event: Node) -> str | None:
    """SDKs send the installation's id as the user's, until the app sets a user of its own."""
    contexts = event["contexts"]
    for node in (contexts["device"]["id"], contexts["app"]["device_app_hash"], event["user"]["id"]):
        if text := _text(node):
            return text
    return None


def _pairs(tags: Node) -> Iterator[tuple[Node, Node]]:
    """Tags are an object, or a list of pairs."""
    if isinstance(tags.value, dict):
        for key, value in tags.value.items():
            yield Node(key), Node(value)
    for pair in tags:
        if isinstance(pair.value, list) and len(pair.value) == 2:
            yield Node(pair.value[0]), Node(pair.value[1])


def _personal_values(event: Node) -> set[str]:
    fields = islice(walk(event["user"].value), MAX_CONSIDERED)
    values = {_text(Node(value)) for value in fields if not isinstance(value, bool)}
    values |= {install_of(event) or "", _text(event["contexts"]["device"]["name"])}
    return {value.lower() for value in values if len(value) >= MIN_PERSONAL}


def _is_personal(key: str, value: str, personal: set[str]) -> bool:
    words = WORD_BREAK.sub("_", key).lower()
    if PERSONAL_KEY.search(words) or key.lower().startswith("user."):
        return True
    text = f"{key} {value}".lower()
    if EMAIL.search(text) or any(each in text for each in personal):
        return True
    return "version" not in words and bool(IP_ADDRESS.search(text))


def _text(node: Node) -> str:
    if isinstance(node.value, bool | int | float):
        return str(node.value).lower()[:MAX_LENGTH]
    return printable((node.text or "")[:MAX_LENGTH], " ").strip()
