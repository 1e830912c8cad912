"""What a report with no identity is known by: its text, and how it was sent.

One text may belong to any number of crashes. So that a look-up does not grow with them, it takes
two `ReportText` rows at most: that of the text's first crash, and that of the same request.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from uuid import UUID

from ingest.facts import Metadata
from ingest.models import ReportText
from ingest.uploads.sender_facts import stated_facts
from symbols.base.batches import chunked

#: The facts that a sender gave, by name. One that was not given is left out.
Stated = dict[str, str]


@dataclass(frozen=True, slots=True)
class SentText:
    #: Equal for every copy of the report. Its row leads to the first crash with this text.
    digest: UUID
    #: Equal if the `Idempotency-Key` is too or, without one, the stated facts.
    request_digest: UUID
    stated: Stated
    has_key: bool

    def digests_to_store(self, is_first: bool) -> list[UUID]:
        """Without a key, the first crash needs one row only: it is compared by `stated`."""
        if not is_first:
            return [self.request_digest]
        return [self.digest, self.request_digest] if self.has_key else [self.digest]


def sent_text(
    place: tuple[object, ...], metadata: Metadata, os_name: str, install: int | None, key: str
) -> SentText:
    """`place` tells the report from all others: by project, text, and place in that text.

    `os_name` is the crash's OS, to which a version belongs that names none.
    """
    stated = _stated(metadata, os_name)
    if install is not None:
        stated["install"] = str(install)
    return SentText(_digest(place), _digest([place, key or stated]), stated, has_key=bool(key))


def state_different_facts(first: Stated, second: Stated) -> bool:
    """One sender who only says more than the other does not differ."""
    return not (first.items() <= second.items() or second.items() <= first.items())


def find_texts(texts: Iterable[SentText]) -> dict[UUID, ReportText]:
    """Return the rows by digest, leaving out the crashes of an issue that is being deleted."""
    return find_digests({digest for text in texts for digest in (text.digest, text.request_digest)})


def tombstone_digest(project_id: int, identity: UUID) -> UUID:
    """A crash that is stored under its event id is found by its tombstone through a row here."""
    return UUID(
        bytes=hashlib.blake2b(b"%d %b" % (project_id, identity.bytes), digest_size=16).digest()
    )


def find_digests(digests: Iterable[UUID]) -> dict[UUID, ReportText]:
    rows = ReportText.objects.filter(crash__trace__signature__issue__is_deleted=False)
    found: dict[UUID, ReportText] = {}
    for chunk in chunked(digests):
        found |= {row.digest: row for row in rows.filter(digest__in=chunk)}
    return found


def save_texts(rows: Iterable[ReportText]) -> None:
    ReportText.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["digest"], update_fields=["crash", "stated"]
    )


def add_texts(texts: Mapping[int, SentText]) -> None:
    """Make stored crashes known by these texts, given by crash id. Known texts stay as they are."""
    known = find_texts(texts.values())
    rows = []
    for crash_id, text in texts.items():
        first = known.get(text.digest)
        if first and first.crash_id == crash_id:
            continue
        for digest in text.digests_to_store(is_first=not first):
            if digest not in known:
                known[digest] = ReportText(digest=digest, crash_id=crash_id, stated=text.stated)
                rows.append(known[digest])
    save_texts(rows)


def _stated(metadata: Metadata, os_name: str) -> Stated:
    """Spell the facts as they would be stored."""
    facts = stated_facts(metadata)
    if not facts.os_name and (facts.os_version or facts.os_build):
        facts = stated_facts(metadata | {"os_name": os_name})
    stated = {
        "os_name": facts.os_name,
        "os_version": facts.version_label,
        "os_build": facts.os_build,
        "app_version": facts.app_version,
        "device": facts.device,
        "tags": "\n".join(facts.tags),
        "occurred_at": metadata.get("occurred_at", ""),
    }
    return {name: value for name, value in stated.items() if value}


def _digest(value: object) -> UUID:
    text = json.dumps(value, sort_keys=True)
    return UUID(bytes=hashlib.blake2b(text.encode(), digest_size=16).digest())
