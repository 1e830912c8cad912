"""A hash that is equal for every copy of one text, whatever its white space and markup.

Stored rows depend on it. All that a text says counts, also outside its reports: a date or a
session id beside a stack may be all that tells two crashes apart.
"""

import re
from hashlib import blake2b

from ingest.formats.unwrap.embedded_json import sole_text
from ingest.formats.unwrap.markup import CI_TIME, plain

# ```text     ~~~
FENCE = re.compile(rb"(?:```+|~~~+)[a-z]{0,20}")
# <!DOCTYPE html>     <html lang="en">     </body>       which readers have no need to remove
PAGE_TAG = re.compile(
    rb"</?(?:!doctype|html|head|meta|title|body|pre|p)(?:\s[^<>]{0,200})?/?>", re.IGNORECASE
)
WHITE_SPACE = b" \t\n\v\f"


def hash_text(text: str) -> bytes:
    text = sole_text(text.lstrip("\ufeff"))
    unmarked = PAGE_TAG.sub(b"", FENCE.sub(b"", plain(text).encode(errors="replace")))
    words = unmarked.translate(None, WHITE_SPACE)
    # `plain` drops the times of a CI log, which tell one run from the next.
    if first_time := CI_TIME.match(text):
        words += first_time[0].strip().encode()
    return hash_bytes(words)


def hash_bytes(data: bytes) -> bytes:
    return blake2b(data, digest_size=16).digest()
