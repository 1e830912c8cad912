"""Telling new crashes from repeats, by a report's identity or else by its text.

Nothing is written here, so the preview decides exactly as the worker does.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from uuid import UUID

from ingest.crash import Platform
from ingest.models import Project
from ingest.uploads.read import UploadedCrash, in_order_of_arrival, stored_identity
from ingest.uploads.report_texts import (
    SentText,
    Stated,
    find_digests,
    find_texts,
    state_different_facts,
    tombstone_digest,
)
from symbols.base.batches import chunked, grouped

#: The id of a stored crash, or a crash that is about to be stored.
Original = int | UploadedCrash


@dataclass
class KnownText:
    """A `ReportText` whose crash may have no id yet."""

    original: Original
    stated: Stated


@dataclass
class Matches:
    #: In the order in which they were sent.
    new: list[UploadedCrash] = field(default_factory=list)
    repeats: dict[UploadedCrash, Original] = field(default_factory=dict)
    #: The rows to add or change, by digest.
    texts: dict[UUID, KnownText] = field(default_factory=dict)


def find_repeats(project: Project, uploaded: list[UploadedCrash]) -> Matches:
    """A crash whose issue is being deleted counts as gone."""
    in_order = in_order_of_arrival(uploaded)
    matches = Matches()
    _match_identities(project, [each for each in in_order if each.identity], matches)
    _match_texts([each for each in in_order if not each.identity], matches)
    matches.new = [each for each in in_order if each not in matches.repeats]
    return matches


def _match_identities(project: Project, uploaded: list[UploadedCrash], matches: Matches) -> None:
    """Of several new copies, the longest is stored. An event and its tombstone are copies."""
    tombstones = {}
    for each in uploaded:
        if each.crash.tombstone_identity:
            tombstones[each.identity] = stored_identity(each.crash.tombstone_identity)
    by_identity = grouped(uploaded, lambda each: tombstones.get(each.identity, each.identity))
    stored = _find_identities(project, {*by_identity, *tombstones})
    for event, tombstone in tombstones.items():
        if event in stored:
            stored[tombstone] = stored[event]
    stored = _find_attached_tombstones(project, by_identity, stored) | stored

    originals: dict[UUID | None, Original] = {}
    for identity, copies in by_identity.items():
        original = stored.get(identity) or max(copies, key=lambda copy: copy.crash.reliable_frames)
        originals[identity] = original
        for copy in copies:
            if copy is not original:
                matches.repeats[copy] = original
    for tombstone in tombstones.values():
        matches.texts[tombstone_digest(project.pk, tombstone)] = KnownText(originals[tombstone], {})


def _find_attached_tombstones(
    project: Project, copies: Mapping[UUID | None, list[UploadedCrash]], found: Container[object]
) -> dict[UUID | None, int]:
    """Find the tombstones that are stored already as part of an SDK's event."""
    identities = {}
    for identity, (first, *_) in copies.items():
        if identity and identity not in found and first.crash.platform is Platform.ANDROID:
            identities[tombstone_digest(project.pk, identity)] = identity
    return {identities[digest]: row.crash_id for digest, row in find_digests(identities).items()}


def _find_identities(project: Project, identities: Iterable[UUID | None]) -> dict[UUID | None, int]:
    crashes = project.crashes.filter(trace__signature__issue__is_deleted=False)
    found: dict[UUID | None, int] = {}
    for chunk in chunked(identities):
        found.update(crashes.filter(identity__in=chunk).values_list("identity", "pk"))
    return found


def _match_texts(uploaded: list[UploadedCrash], matches: Matches) -> None:
    texts = {each: each.text for each in uploaded if each.text}
    rows = find_texts(texts.values())
    known = {digest: KnownText(row.crash_id, row.stated) for digest, row in rows.items()}
    for each, text in texts.items():
        digest = _digest_of_original(text, known, is_pasted=each.upload.is_pasted)
        if not digest:
            for digest in text.digests_to_store(is_first=text.digest not in known):
                known[digest] = matches.texts[digest] = KnownText(each, text.stated)
            continue
        match = known[digest]
        matches.repeats[each] = match.original
        if text.stated.keys() - match.stated.keys():
            # The crash takes on these facts, so a later sender can contradict them.
            match.stated = text.stated | match.stated
            matches.texts[digest] = match


def _digest_of_original(
    text: SentText, known: dict[UUID, KnownText], *, is_pasted: bool
) -> UUID | None:
    if text.request_digest in known:
        return text.request_digest
    first = known.get(text.digest)
    if not first or text.has_key:
        return None
    # A person who pastes a text again is describing the same crash, whatever they type with it.
    if is_pasted or not state_different_facts(first.stated, text.stated):
        return text.digest
    return None
