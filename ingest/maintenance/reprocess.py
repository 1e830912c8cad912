"""Reading stored uploads again with today's readers, builds and rules."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from ingest import changes, facts, grouping
from ingest.compression import UnreadableError
from ingest.crash import Crash as ParsedCrash
from ingest.maintenance.catch_up import catch_up
from ingest.models import Crash, Project, Trace, Upload, packing
from ingest.resolution import resolve
from ingest.traces.outdated import requeue_in_steps
from ingest.uploads.read import UploadedCrash, read_upload
from ingest.uploads.repeats import find_repeats
from ingest.uploads.store import replace_crashes, replacement_facts, store_crashes
from symbols.base.batches import chunked, grouped
from symbols.base.errors import OutageError
from symbols.base.jobs import finish
from symbols.builds.catalog import StoredCatalog

BATCH_SIZE = 200
STEP_CRASHES = 10
#: The lease on new traces. If the run is killed, workers regroup them once it expires.
LEASE_TIME = timedelta(minutes=2)


@dataclass
class Changes:
    #: (issue id, new title) -> crashes whose signature changes.
    moves: Counter[tuple[int, str]] = field(default_factory=Counter)
    #: Stored crashes that are now read differently.
    reread: int = 0
    #: Crashes that were not found in their upload before.
    found: int = 0
    #: The cause -> uploads that were left as they are, since their bytes are lost or damaged.
    unreadable: Counter[str] = field(default_factory=Counter)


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
        self._lease_token = uuid.uuid4()

    def run(self, advance: Callable[[int], None]) -> Changes:
        """Do the work, calling `advance` with each number of uploads that is done."""
        counts = dict(self.project.traces.values_list("pk", "count"))
        ids = readable_uploads(self.project).order_by("created_at").values_list("pk", flat=True)
        try:
            for batch in chunked(list(ids), BATCH_SIZE):
                self._reread(Upload.objects.filter(pk__in=batch))
                self._renew_lease()
                advance(len(batch))
            self._count_moves_without_uploads(counts)
        finally:
            # Also after Ctrl-C, so that the new stacks need not wait for the lease to expire.
            if not self.dry_run:
                requeue_in_steps(self.project.traces.all())
        if not self.dry_run:
            self._retire_old_hashes()
            catch_up()
        return self.changes

    def _retire_old_hashes(self) -> None:
        """Their crashes have today's hashes now, so recurrences should go by those too."""

        def retire(project: Project, trace_ids: list[int]) -> None:
            Trace.objects.filter(pk__in=trace_ids).update(has_old_hash=False)

        old = self.project.traces.filter(has_old_hash=True).values_list("pk", flat=True)
        changes.for_each(self.project.pk, chunked(list(old), changes.STEP_ROWS), retire)

    def _reread(self, uploads: QuerySet[Upload]) -> None:
        stored = Crash.objects.filter(upload__in=uploads).with_facts()
        crashes_by_id = {crash.pk: crash for crash in stored}
        trace_hashes = dict(stored.values_list("pk", "trace__digest"))
        traces = Trace.objects.filter(crashes__in=crashes_by_id).select_related("signature")
        traces_by_id = (
            traces.only("chosen", "signature__key", "signature__separated_from", "signature__issue")
            .distinct()
            .in_bulk()
        )
        changed: dict[int, UploadedCrash] = {}
        unmatched: list[UploadedCrash] = []
        for upload in uploads.order_by("batch_id").iterator(chunk_size=10):
            crashes = [crash for crash in crashes_by_id.values() if crash.upload_id == upload.pk]
            reread = self._read(upload)
            upload.compressed = b""  # Its crashes keep the row in memory, but need no bytes.
            for crash, uploaded in _pairs(crashes, reread, trace_hashes):
                if not crash:
                    if not (_repeats_a_removed_crash(upload) or _is_linked_repeat(uploaded)):
                        unmatched.append(uploaded)
                    continue
                self._seen[crash.trace_id] += 1
                self._count_move(
                    traces_by_id[crash.trace_id], uploaded.trace_hash, uploaded.crash, 1
                )
                if trace_hashes[crash.pk] != uploaded.trace_hash or _differs(crash, uploaded):
                    changed[crash.pk] = uploaded
        found = find_repeats(self.project, unmatched).new
        self.changes.reread += len(changed)
        self.changes.found += len(found)
        if not self.dry_run:
            changes.for_each(self.project.pk, chunked(changed.items(), STEP_CRASHES), self._replace)
            by_upload = grouped(found, lambda each: each.upload)
            changes.for_each(self.project.pk, by_upload.values(), self._add)

    def _read(self, upload: Upload) -> list[UploadedCrash]:
        try:
            return read_upload(upload, self.project, self._catalog)[0]
        except OutageError:
            raise
        except UnreadableError as error:
            self.changes.unreadable[str(error)] += 1
            return []

    def _replace(self, project: Project, changed: list[tuple[int, UploadedCrash]]) -> None:
        crashes = Crash.objects.visible().with_facts().in_bulk([pk for pk, _ in changed])
        pairs = [(crashes[pk], uploaded) for pk, uploaded in changed if pk in crashes]
        self._lease(project, replace_crashes(project, pairs, {}))

    def _add(self, project: Project, found: list[UploadedCrash]) -> None:
        """Store the crashes that are new in one upload, unless it was deleted meanwhile."""
        upload = Upload.objects.filter(pk=found[0].upload.pk)
        if upload.exists():
            stored = set(Crash.objects.filter(upload__in=upload).values_list("position", flat=True))
            store_crashes(project, [each for each in found if each.position not in stored], {})
            finish(upload, Upload.Status.PROCESSED)

    def _lease(self, project: Project, trace_ids: list[int]) -> None:
        """Queue new stacks under this run's lease: regrouping must wait for all their crashes."""
        Trace.objects.filter(pk__in=trace_ids).update(
            status=Trace.Status.PENDING, claim=self._lease_token, due_at=timezone.now() + LEASE_TIME
        )

    def _renew_lease(self) -> None:
        expiring = Trace.objects.filter(
            claim=self._lease_token, due_at__lt=timezone.now() + LEASE_TIME / 2
        )
        steps = chunked(expiring.values_list("pk", flat=True), changes.STEP_ROWS)
        changes.for_each(self.project.pk, steps, self._lease)

    def _count_moves_without_uploads(self, counts: dict[int, int]) -> None:
        """Retention prunes uploads, but a trace can still be signed again from its own sample."""
        left = {
            pk: count - self._seen[pk] for pk, count in counts.items() if count > self._seen[pk]
        }
        for ids in chunked(left, BATCH_SIZE):
            for trace in Trace.objects.filter(pk__in=ids).select_related("signature"):
                self._count_move(trace, trace.digest, trace.sample, left[trace.pk])

    def _count_move(self, trace: Trace, trace_hash: str, crash: ParsedCrash, count: int) -> None:
        if trace_hash not in self._signatures:
            resolved = resolve(crash, self._catalog, chosen=trace.chosen)
            signed = grouping.sign(resolved, self.project.rules)
            signed.decisions.clear()
            self._signatures[trace_hash] = signed
        signed = self._signatures[trace_hash]
        if signed.key != trace.signature.signed_key:
            self.changes.moves[trace.signature.issue_id, signed.title] += count


def _pairs(
    crashes: list[Crash], reread: list[UploadedCrash], trace_hashes: dict[int, str]
) -> Iterator[tuple[Crash | None, UploadedCrash]]:
    """Match what an upload holds now to its stored crashes, on the strongest evidence first."""

    def same_identity(crash: Crash, uploaded: UploadedCrash) -> bool:
        return bool(crash.identity) and crash.identity == uploaded.identity

    def same_stack(crash: Crash, uploaded: UploadedCrash) -> bool:
        return uploaded.has_hash(trace_hashes[crash.pk])

    def same_position(crash: Crash, uploaded: UploadedCrash) -> bool:
        return crash.position == uploaded.position

    def same_stack_and_position(crash: Crash, uploaded: UploadedCrash) -> bool:
        return same_stack(crash, uploaded) and same_position(crash, uploaded)

    crashes = sorted(crashes, key=lambda crash: crash.position)
    for is_match in (same_identity, same_stack_and_position, same_stack, same_position):
        unmatched = []
        for uploaded in reread:
            match = next((crash for crash in crashes if is_match(crash, uploaded)), None)
            if match:
                crashes.remove(match)
                yield match, uploaded
            else:
                unmatched.append(uploaded)
        reread = unmatched
    for uploaded in reread:
        yield None, uploaded


def _is_linked_repeat(uploaded: UploadedCrash) -> bool:
    """A repeat stays one, even if a new Apple platform has changed what its fields mean."""
    repeated = Crash.objects.filter(pk__in=uploaded.upload.repeats)
    hashes = [uploaded.trace_hash, uploaded.old_trace_hash]
    return bool(uploaded.text) and repeated.filter(trace__digest__in=hashes).exists()


def _repeats_a_removed_crash(upload: Upload) -> bool:
    """Such a copy looks new, although the crash was deleted, or pruned and is still counted."""
    return Crash.objects.filter(pk__in=upload.repeats).count() < len(upload.repeats)


def _differs(crash: Crash, uploaded: UploadedCrash) -> bool:
    return (
        crash.position != uploaded.position
        or crash.details != packing.pack_details(uploaded.crash)
        or crash.facts != replacement_facts(crash, uploaded)
        or crash.occurred_at != (facts.metadata_time(crash.corrections) or uploaded.occurred_at)
    )
