"""Deleting a project permanently. Its counts go with it, so they are not kept in agreement."""

import uuid
from collections.abc import Iterator
from typing import Any

from django.db.models import ForeignObjectRel, QuerySet

from ingest import changes
from ingest.maintenance.step_size import STEP_TRACES, first_ids, first_ids_by_size
from ingest.models import (
    Change,
    InstallCount,
    Issue,
    IssueDay,
    IssueFacet,
    IssueRelease,
    IssueReleaseDay,
    Project,
    ProjectRelease,
    ReleaseDay,
    SeenSession,
    SessionCount,
    SessionDay,
    Signature,
    Tally,
    Upload,
    Usage,
)
from symbols.models import BuildCommit, BuildVersion


def delete_project(project: Project) -> None:
    """Hide a project and free its slug at once, and delete it in steps."""
    with Project.locked(project.pk) as project:
        project.is_deleted, project.slug = True, f"deleted-{uuid.uuid4().hex}"
        project.save(update_fields=["is_deleted", "slug"])
        _delete_rows_of_other_apps(project)
        deletion = Change.start(project.pk, Change.Kind.DELETE_PROJECT)
    changes.advance([deletion], step)


def step(project: Project, change: Change) -> bool:
    for rows in _in_order(project, change):
        if rows.model is Upload:
            ids, manager = first_ids_by_size(rows, "size"), Upload.objects
        else:
            ids, manager = first_ids(rows), rows.model._base_manager
        if ids:
            manager.filter(pk__in=ids).only("pk").delete()
            return False
    project.delete()
    return True


def _in_order(project: Project, deletion: Change) -> Iterator[QuerySet[Any]]:
    """Yield the project's rows, each kind before those whose deletion would cascade to it."""
    yield project.changes.exclude(pk=deletion.pk)
    yield project.crashes.all()
    yield project.uploads.all()
    yield project.matches.all()
    trace_ids = first_ids(project.traces.all(), STEP_TRACES)
    yield Tally.objects.filter(trace__in=trace_ids)
    yield project.traces.filter(pk__in=trace_ids)
    yield Signature.objects.filter(project=project)
    yield project.splits.all()
    yield project.variants.all()
    yield project.systems.all()
    yield project.days.all()
    yield project.facets.all()
    for by_release in (IssueReleaseDay, IssueRelease, ReleaseDay, ProjectRelease):
        yield by_release._default_manager.filter(project=project)
    yield InstallCount.objects.filter(project=project)
    yield BuildVersion.objects.filter(project_id=project.pk)
    yield BuildCommit.objects.filter(project_id=project.pk)
    counters = SessionCount.objects.filter(project=project)
    counter_ids = first_ids(counters)
    yield SeenSession.objects.filter(counter__in=counter_ids)
    yield counters.filter(pk__in=counter_ids)
    yield Usage.objects.filter(project=project)
    yield SessionDay.objects.filter(project=project)
    issues = Issue.including_deleted.filter(project=project)
    yield from _issue_rows(issues.filter(merged_into__isnull=False))
    yield from _issue_rows(issues)


def _issue_rows(issues: QuerySet[Issue]) -> Iterator[QuerySet[Any]]:
    issue_ids = first_ids(issues)
    yield IssueDay.objects.filter(issue__in=issue_ids)
    yield IssueFacet.objects.filter(issue__in=issue_ids)
    yield issues.filter(pk__in=issue_ids)


def _delete_rows_of_other_apps(project: Project) -> None:
    """Tokens, subscriptions and the like are few, and must stop working now."""
    for field in project._meta.get_fields(include_hidden=True):
        if isinstance(field, ForeignObjectRel):
            model: Any = field.related_model
            if model._meta.app_label != project._meta.app_label:
                model._base_manager.filter(**{field.field.name: project}).delete()
