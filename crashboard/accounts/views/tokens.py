from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.forms import TokenForm
from crashboard.accounts.models import Scope, Token
from ingest.models import Project

#: curl's options and the route, for the first of these scopes that a token has.
EXAMPLES = {
    Scope.UPLOAD: ("--data-binary @crash.txt", "projects/{slug}/uploads/?wait=1"),
    Scope.SYMBOLS: ("-F file=@libapp.so", "builds/?wait=1"),
    Scope.READ: ("", "projects/{slug}/issues/"),
    Scope.ADMIN: ("", "projects/{slug}/issues/"),
    Scope.WRITE: ("""-X PATCH --json '{"status": "resolved"}'""", "issues/ID/"),
}


@requires(Scope.ADMIN)
@never_cache
def tokens(request: HttpRequest) -> HttpResponse:
    initial = {
        "project": request.GET.get("project"),
        "scopes": [Scope.SYMBOLS if request.GET.get("scope") == Scope.SYMBOLS else Scope.UPLOAD],
    }
    form = TokenForm(request.POST if request.method == "POST" else None, initial=initial)
    context: dict[str, Any] = {"tokens": Token.objects.select_related("project", "created_by")}
    # No redirect: the secret would have to be stored somewhere on its way to the next page.
    if form.is_valid():
        try:
            with transaction.atomic():
                secret = Token.issue(**form.cleaned_data, created_by=signed_in(request))
        except IntegrityError:
            return _already_made(request, form.cleaned_data["form_id"])
        scopes, project = form.cleaned_data["scopes"], form.cleaned_data["project"]
        context |= {"secret": secret, "curl": curl_line(secret, scopes, project)}
        form = TokenForm()
    return render(request, "accounts/tokens.html", context | {"form": form})


@requires(Scope.ADMIN)
@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(Token, pk=pk)
    token.delete()
    messages.success(request, f"The token “{token}” is revoked.")
    return redirect("tokens")


def _already_made(request: HttpRequest, form_id: UUID) -> HttpResponse:
    """Answer a form that was sent again, as by reloading the page with the secret."""
    token = get_object_or_404(Token.objects.exclude(form_id=None), form_id=form_id)
    messages.info(
        request,
        f"The token “{token}” was already created, and is not shown again. "
        "If you did not copy it, revoke it and create another.",
    )
    return redirect("tokens")


def curl_line(secret: str, scopes: list[str], project: Project | None) -> str:
    """Return a command that does the first thing a token with these scopes is likely for."""
    project = project or Project.objects.order_by("is_demo", "pk").first()
    slug = project.slug if project else "PROJECT"
    options, route = next(example for scope, example in EXAMPLES.items() if scope in scopes)
    url = f"'{settings.CRASHBOARD_URL}/api/v1/{route.format(slug=slug)}'"
    return " \\\n  ".join(filter(None, [f"curl -H 'Authorization: Bearer {secret}'", options, url]))
