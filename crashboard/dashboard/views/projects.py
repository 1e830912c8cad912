from copy import copy

from django.contrib import messages
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope, Token
from crashboard.dashboard.forms.projects import DeleteForm, NewProjectForm, SettingsForm
from crashboard.demo import find_or_start
from ingest.maintenance import under_way
from ingest.maintenance.delete_project import delete_project
from ingest.models import Project


@requires(Scope.ADMIN)
def new(request: HttpRequest) -> HttpResponse:
    form = NewProjectForm(
        request.POST if request.method == "POST" else None,
        initial={"timezone": signed_in(request).timezone},
    )
    if form.is_valid():
        project = form.save()
        messages.success(request, f"{project.name} is ready for its first crash.")
        return redirect("issues", project.slug)
    return render(request, "projects/new.html", {"form": form})


@requires(Scope.ADMIN)
def edit(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    # A copy, because validation writes even refused values to the instance.
    form = SettingsForm(request.POST if request.method == "POST" else None, instance=copy(project))
    if form.is_valid():
        edited = form.save(commit=False)
        edited.save(update_fields=list(form.fields))
        regroups = edited.rules_fingerprint != project.rules_fingerprint
        note = " Crashes are being regrouped by the new patterns." if regroups else ""
        messages.success(request, f"The settings are saved.{note}")
        return redirect("project-settings", slug)
    return render(request, "projects/settings.html", {"project": project, "form": form})


@requires(Scope.ADMIN)
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = DeleteForm(project, request.POST if request.method == "POST" else None)
    if form.is_valid():
        delete_project(project)
        messages.success(request, f"{project.name} is deleted.")
        return redirect("home")
    context = {
        "project": project,
        "form": form,
        "issues": project.issues.live().count(),
        "crashes": project.issues.aggregate(total=Sum("count", default=0))["total"],
        "tokens": Token.objects.filter(project=project).count(),
    }
    return render(request, "projects/delete.html", context)


@requires(Scope.READ)
@require_safe
def changes(request: HttpRequest, slug: str) -> HttpResponse:
    """The notice of changes under way, which asks for itself again until they have ended."""
    project = Project.objects.filter(slug=slug).first()
    found = under_way.for_pages(project) if project else []
    context = {"project": project, "changes": found, "has_ended": True}
    return render(request, "dashboard/under_way.html", context)


@requires(Scope.WRITE)
@require_POST
def demo(request: HttpRequest) -> HttpResponse:
    return redirect("issues", find_or_start().slug)
