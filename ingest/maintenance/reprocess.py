"""Reading stored uploads again with today's readers, builds and rules."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from ingest import facts, grouping
from ingest.crash import Crash as ParsedCrash
from ingest.models import Crash, Project, Trace, Upload, packing
from ingest.resolution import resolve
from ingest.traces.refresh import refresh_pending
from ingest.uploads.read import UploadedCrash, read_upload
from ingest.uploads.store import replace_crashes, replacement_facts, store_crashes
from symbols.base.batches import chunked
from symbols.base.jobs import finish, requeue
from symbols.builds.catalog import StoredCatalog

BATCH_SIZE = 200
#: How long after a run was killed the workers regroup the stacks that it had read anew.
HOLD = timedelta(minutes=2)


@dataclass
class Changes:
    #: (issue id, new title) -> crashes whose signature changes.
    moves: Counter[tuple[int, str]] = field(default_factory=Counter)
    #: Stored crashes that are now read differently.
    reread: int = 0
    #: Crashes that were not found in their upload before.
    found: int = 0


def readable_uploads(project: Project) -> QuerySet[Upload]:
    return project.uploads.filter(status__in=[Upload.Status.PROCESSED, Upload.Status.REJECTED])


class Reprocessing:
    """One run over a project. A dry run works out the same changes, and writes nothing."""

    def __init__(self, project: Project, *, dry_run: bool) -> None:
        self.project, self.dry_run = project, dry_run
        self.changes = Changes()
        self._catalog = StoredCatalog()
        self._signatures: dict[str, grouping.ComputedSignature] = {}
        #: Trace id -> how many of its crashes were read again.
        self._seen = Counter[int]()
        self._claim = uuid.uuid4()

    def run(self, advance: Callable[[int], None]) -> Changes:
        """Do the work, calling `advance` with each number of uploads that is done."""
        counts = dict(self.project.traces.values_list("pk", "count"))
        ids = readable_uploads(self.project).order_by("created_at").values_list("pk", flat=True)
        try:
            for batch in chunked(list(ids), BATCH_SIZE):
                self._reread(Upload.objects.filter(pk__in=batch))
                self._renew_hold()
                advance(len(batch))
            self._note_traces_without_uploads(counts)
        finally:
            # Also after Ctrl-C, so that the stacks that were read anew need not wait for the hold.
            if not self.dry_run:
                requeue(self.project.traces.all())
        while not self.dry_run and refresh_pending():
            pass
        return self.changes

    def _reread(self, uploads: QuerySet[Upload]) -> None:
        stored = Crash.objects.filter(upload__in=uploads).select_related("environment")
        known = {crash.pk: crash for crash in stored}
        digests = dict(stored.values_list("pk", "trace__digest"))
        traces = Trace.objects.filter(crashes__in=known).select_related("signature")
        by_id = traces.only("chosen", "signature__key", "signature__issue").distinct().in_bulk()
        changed: dict[int, UploadedCrash] = {}
        unmatched: list[UploadedCrash] = []
        for upload in uploads.iterator(chunk_size=10):
            crashes = [crash for crash in known.values() if crash.upload_id == upload.pk]
            sightings, _ = read_upload(upload, self.project)
            upload.compressed = b""  # The sightings keep the row alive.
            for crash, sighting in _pairs(crashes, sightings, digests):
                if not crash:
                    if not (sighting.identity and _repeats_a_removed_crash(upload)):
                        unmatched.append(sighting)
                    continue
                self._seen[crash.trace_id] += 1
                self._note(by_id[crash.trace_id], sighting.digest, sighting.crash, 1)
                if digests[crash.pk] != sighting.digest or _differs(crash, sighting):
                    changed[crash.pk] = sighting
        copies = self.project.crashes.filter(identity__in={s.identity for s in unmatched})
        taken = set(copies.values_list("identity", flat=True))
        found = [sighting for sighting in unmatched if sighting.identity not in taken]
        self.changes.reread += len(changed)
        self.changes.found += len(found)
        if not self.dry_run and (changed or found):
            self._write(changed, found)

    def _write(self, changed: dict[int, UploadedCrash], found: list[UploadedCrash]) -> None:
        with Project.locked(self.project.pk) as project:
            crashes = Crash.objects.filter(pk__in=changed).select_related("environment")
            pairs = [(crash, changed[crash.pk]) for crash in crashes]
            self._hold(Trace.objects.filter(pk__in=replace_crashes(project, pairs, {})))
            uploads = Upload.objects.filter(pk__in={sighting.upload.pk for sighting in found})
            kept = set(uploads.values_list("pk", flat=True))
            there = set(Crash.objects.filter(upload__in=uploads).values_list("upload", "position"))
            new = [
                s for s in found if s.upload.pk in kept and (s.upload.pk, s.position) not in there
            ]
            store_crashes(project, new, {})
            finish(uploads, Upload.Status.PROCESSED)

    def _hold(self, traces: QuerySet[Trace]) -> None:
        """Make jobs of new stacks, but lease them: regrouping must weigh all their crashes."""
        traces.update(status=Trace.Status.PENDING, claim=self._claim, due_at=timezone.now() + HOLD)

    def _renew_hold(self) -> None:
        if not self.dry_run:
            self._hold(
                Trace.objects.filter(claim=self._claim, due_at__lt=timezone.now() + HOLD / 2)
            )

    def _note_traces_without_uploads(self, counts: dict[int, int]) -> None:
        """Retention prunes uploads, but a trace can still be signed again from its own sample."""
        left = {
            pk: count - self._seen[pk] for pk, count in counts.items() if count > self._seen[pk]
        }
        for ids in chunked(left, BATCH_SIZE):
            for trace in Trace.objects.filter(pk__in=ids).select_related("signature"):
                self._note(trace, trace.digest, trace.sample, left[trace.pk])

    def _note(self, trace: Trace, digest: str, crash: ParsedCrash, count: int) -> None:
        if digest not in self._signatures:
            resolved = resolve(crash, self._catalog, chosen=trace.chosen)
            signed = grouping.sign(resolved, self.project.rules)
            signed.decisions.clear()
            self._signatures[digest] = signed
        signed = self._signatures[digest]
        if signed.key != trace.signature.key:
            self.changes.moves[trace.signature.issue_id, signed.title] += count


def _pairs(
    crashes: list[Crash], sightings: list[UploadedCrash], digests: dict[int, str]
) -> Iterator[tuple[Crash | None, UploadedCrash]]:
    """Match an upload's sightings to its stored crashes, on the strongest evidence first."""
    tests: tuple[Callable[[Crash, UploadedCrash], bool], ...] = (
        lambda crash, sighting: bool(crash.identity) and crash.identity == sighting.identity,
        lambda crash, sighting: digests[crash.pk] == sighting.digest,
        lambda crash, sighting: crash.position == sighting.position,
    )
    crashes = sorted(crashes, key=lambda crash: crash.position)
    for is_match in tests:
        rest = []
        for sighting in sightings:
            if crash := next((crash for crash in crashes if is_match(crash, sighting)), None):
                crashes.remove(crash)
                yield crash, sighting
            else:
                rest.append(sighting)
        sightings = rest
    yield from ((None, sighting) for sighting in sightings)


def _repeats_a_removed_crash(upload: Upload) -> bool:
    """Such a copy looks new, although the crash was deleted, or pruned and is still counted."""
    return Crash.objects.filter(pk__in=upload.repeats).count() < len(upload.repeats)


def _differs(crash: Crash, sighting: UploadedCrash) -> bool:
    return (
        crash.position != sighting.position
        or crash.details != packing.pack_details(sighting.crash)
        or crash.environment.facts != replacement_facts(crash, sighting)
        or crash.occurred_at != (facts.metadata_time(crash.corrections) or sighting.occurred_at)
    )
