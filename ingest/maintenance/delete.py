"""Deleting a crash, an issue or a project permanently, and taking it out of the counts."""

from collections import defaultdict
from dataclasses import replace

from django.db.models import QuerySet

from ingest.counts import ledger
from ingest.issues.regroup import update_titles
from ingest.models import Crash, Issue, Project, Signature, Trace, Upload, packing
from symbols.base.batches import chunked
from symbols.base.jobs import requeue


def delete_crash(crash: Crash) -> None:
    """Delete a crash and take it out of the counts. An issue goes with its last crash."""
    with Project.locked(crash.project_id) as project:
        row = Crash.objects.filter(pk=crash.pk)
        current = row.first()
        if not current:
            return
        with ledger.recounting(project, [crash.pk]):
            _delete_with_uploads(project, row)
        trace = current.trace
        if trace.count:
            _take_new_sample(trace)
        else:
            _delete_empty_trace(trace)
        Signature.objects.filter(issue=current.issue_id, traces=None).delete()
        Issue.objects.filter(pk=current.issue_id, count=0).delete()
        update_titles([current.issue_id])


def delete_issue(issue: Issue) -> None:
    with Project.locked(issue.project_id) as project:
        issue = Issue.objects.get(pk=issue.pk).survivor()
        ledger.subtract_issue(project, issue)
        _delete_with_uploads(project, issue.crashes.all())
        _delete_traces(Trace.objects.filter(signature__issue=issue))
        issue.delete()


def delete_project(project: Project) -> None:
    with Project.locked(project.pk):
        project.crashes.all().delete()
        for ids in chunked(list(project.uploads.values_list("pk", flat=True))):
            Upload.objects.filter(pk__in=ids).only("pk").delete()
        _delete_traces(project.traces.all())
        project.delete()


def _take_new_sample(trace: Trace) -> None:
    """A trace is made from its first crash, which may be the one that was deleted."""
    if oldest := trace.crashes.select_related("environment").order_by("pk").first():
        stack = packing.with_details(trace.sample, oldest.details)
        sample = replace(oldest.environment.facts.applied_to(stack), pid=None, tid=None)
        row = Trace.objects.filter(pk=trace.pk)
        row.update(packed_sample=packing.pack(sample))
        requeue(row)


def _delete_empty_trace(trace: Trace) -> None:
    """Pass its serial to another trace, or a digest would announce the issue again."""
    others = Trace.objects.filter(signature=trace.signature_id).exclude(pk=trace.pk)
    successor = others.order_by("serial").values("pk")[:1]
    Trace.objects.filter(pk__in=successor, serial__gt=trace.serial).update(serial=trace.serial)
    trace.delete()


def _delete_traces(traces: QuerySet[Trace]) -> None:
    for ids in chunked(list(traces.values_list("pk", flat=True))):
        Trace.objects.filter(pk__in=ids).only("pk").delete()


def _delete_with_uploads(project: Project, crashes: QuerySet[Crash]) -> None:
    """Delete crashes, and every upload of them that holds no other crash."""
    crash_ids = set()
    positions_by_upload = defaultdict(list)
    for pk, upload_id, position in crashes.values_list("pk", "upload", "position"):
        crash_ids.add(pk)
        if upload_id:
            positions_by_upload[upload_id].append(position)
    upload_ids = set(positions_by_upload)
    for upload_id, repeats in project.uploads.exclude(repeats=[]).values_list("pk", "repeats"):
        if crash_ids.intersection(repeats):
            upload_ids.add(upload_id)

    crashes.delete()
    for ids in chunked(upload_ids):
        in_use = set(Crash.objects.filter(upload__in=ids).values_list("upload", flat=True))
        empty = []
        for upload in Upload.objects.filter(pk__in=ids).only("repeats", "dropped"):
            # `repeats` keeps the deleted ids, which tell reprocessing not to restore them.
            if upload.pk in in_use or Crash.objects.filter(pk__in=upload.repeats).exists():
                upload.dropped += positions_by_upload[upload.pk]
                upload.save(update_fields=["dropped"])
            else:
                empty.append(upload.pk)
        Upload.objects.filter(pk__in=empty).only("pk").delete()
