from copy import copy
from typing import Any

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
from ingest.traces.pattern_preview import preview_patterns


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
    context: dict[str, Any] = {"project": project, "form": form}
    if "preview" in request.POST:
        context["is_preview"] = True
        if form.has_new_patterns():
            context["preview"] = preview_patterns(project, form.instance)
    elif form.is_valid():
        form.save(commit=False).save(update_fields=list(form.fields))
        messages.success(request, _saved_message(form))
        return redirect("project-settings", slug)
    return render(request, "projects/settings.html", context)


def _saved_message(form: SettingsForm) -> str:
    sentences = ["The settings are saved."]
    if form.has_new_patterns():
        sentences.append("Crashes are being regrouped by the new patterns.")
    if "joins_similar_stacks" in form.changed_data:
        sentences.append("Issues that are joined or apart already stay so.")
    for name in ("timezone", "apple_platform"):
        if name in form.changed_data:
            setting = "time zone" if name == "timezone" else "platform"
            sentences.append(f"The {setting} applies only to new crashes.")
    return " ".join(sentences)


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
