"""How to send crashes from an app, and whether they arrive.

A DSN lets its holder send crashes, so the page is for those who may upload.
"""

from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.dashboard.presenters.arrivals import arrivals_of
from crashboard.dashboard.presenters.public_address import address_warnings
from crashboard.sentry import discards, dsns
from crashboard.sentry.models import Dsn
from ingest.models import Project

#: Each has its steps in templates/setup/platforms/.
PLATFORMS = {
    "android": "Android",
    "cocoa": "iOS",
    "native": "C and C++",
    "react-native": "React Native",
    "flutter": "Flutter",
    "unity": "Unity",
    "crashpad": "Crashpad",
}


@require_safe
@never_cache
@requires(Scope.UPLOAD)
def setup(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    platform = request.GET.get("platform", "")
    dsn = dsns.current(project)
    before_os, after_os = dsn.url_around_os()
    context = {
        "project": project,
        "url": settings.CRASHBOARD_URL,
        "warnings": address_warnings(settings.CRASHBOARD_URL),
        "dsn": dsn,
        "before_os": before_os,
        "after_os": after_os,
        "earlier": dsns.earlier(project),
        "platforms": PLATFORMS,
        "platform": platform if platform in PLATFORMS else "android",
        "by_os": request.GET.get("by_os") == "1",
        "arrivals": arrivals_of(project),
        "days": discards.DAYS,
    }
    return render(request, "setup/page.html", context)


@require_safe
@never_cache
@requires(Scope.UPLOAD)
def arrivals(request: HttpRequest, slug: str) -> HttpResponse:
    """The live part of the page. It is left alone while nothing changes, so it can be read."""
    project = get_object_or_404(Project, slug=slug)
    found = arrivals_of(project)
    if request.GET.get("shown") == found.fingerprint:
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    context = {"project": project, "arrivals": found, "days": discards.DAYS}
    return render(request, "setup/arrivals.html", context)


@require_POST
@requires(Scope.ADMIN)
def rotate(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    """The route names the DSN to replace, so that a form sent twice makes only one."""
    dsn = _dsn(slug, pk)
    if dsn.replaced_at:
        messages.info(request, "That DSN was already replaced by this one.")
    else:
        dsns.rotate(dsn.project)
        messages.success(request, "This is the new DSN. The old one works until you revoke it.")
    return redirect("project-setup", slug)


@require_POST
@requires(Scope.ADMIN)
def revoke(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    dsn = _dsn(slug, pk)
    if dsn.replaced_at:
        dsns.revoke(dsn)
        messages.success(request, "The old DSN is revoked. Apps that still hold it are refused.")
    else:
        messages.error(request, "This is the current DSN. Rotate it first.")
    return redirect("project-setup", slug)


def _dsn(slug: str, pk: int) -> Dsn:
    return get_object_or_404(Dsn, project=get_object_or_404(Project, slug=slug), pk=pk)
