"""An OS version that was confirmed for one copy of a crash holds for all of its copies.

Each file of a batch is an upload of its own, and any of them may be the one that is stored.
"""

from ingest.models import Upload
from ingest.uploads.read import UploadedCrash
from ingest.uploads.sender_facts import Suggestion, is_confirmed, suggestion_for


def share_confirmations(crashes: list[UploadedCrash]) -> set[Upload]:
    """Add the confirmations to unsaved uploads, and return those that must be read again."""
    suggestions = {}
    confirmed = set()
    for each in crashes:
        if suggestion := suggestion_for(each.crash, each.file_name):
            suggestions[each] = suggestion
            if is_confirmed(suggestion, each.upload.metadata):
                confirmed.add(_choice(each, suggestion))

    changed = set()
    for each, suggestion in suggestions.items():
        metadata = each.upload.metadata
        if _choice(each, suggestion) in confirmed and not is_confirmed(suggestion, metadata):
            metadata["confirmed_os"] = sorted([*metadata.get("confirmed_os", []), list(suggestion)])
            changed.add(each.upload)
    return changed


def _choice(each: UploadedCrash, suggestion: Suggestion) -> tuple[object, str]:
    """Return what is equal for every copy of a crash that suggests this version."""
    return each.text.digest if each.text else each.identity, suggestion.os_version
