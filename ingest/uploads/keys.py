"""The key of an upload, which is equal for a repeat of the same request."""

import hashlib
import json

from ingest.models import Upload


def key_of_header(idempotency_key: str) -> str:
    # A JSON string starts unlike the object below, so a key never equals some upload's content.
    return hashlib.sha256(json.dumps(idempotency_key).encode()).hexdigest()[:32]


def key_of_content(upload: Upload, data: bytes) -> str:
    fields = upload.metadata
    if upload.is_pasted and upload.name:  # Each file of a drop has a receipt of its own.
        fields = fields | {"name": upload.name}
    checksum = hashlib.sha256(json.dumps(fields, sort_keys=True).encode())
    checksum.update(data)
    return checksum.hexdigest()[:32]


def has_idempotency_key(upload: Upload, data: bytes) -> bool:
    if upload.is_pasted or upload.key == upload.pk.hex:  # The latter has given its key up.
        return False
    return upload.key != key_of_content(upload, data)
