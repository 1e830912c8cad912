from copy import copy

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from crashboard.accounts.access import requires, signed_in
from crashboard.accounts.models import Scope
from crashboard.digests import scheduling
from crashboard.digests.forms import SubscriptionForm
from crashboard.digests.mail.message import DigestMail
from crashboard.digests.models import Subscription, paused
from ingest.models import Project

#: A mail is styled inline, which the policy of every other page forbids.
PREVIEW_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'self'"
)


@requires(Scope.READ)
def digest_settings(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    """Show and change one's own subscription, or as an admin the one with the id `pk`."""
    return _edit(request, _subscription(request, slug, pk))


@requires(Scope.ADMIN)
def add_address(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    return _edit(request, Subscription(project=project, timezone=project.timezone))


@require_safe
@requires(Scope.READ)
@xframe_options_sameorigin
def preview(request: HttpRequest, slug: str, pk: int | None = None) -> HttpResponse:
    mail = DigestMail(scheduling.draft(_subscription(request, slug, pk), is_test=True))
    headers = {"Content-Security-Policy": PREVIEW_POLICY}
    if request.GET.get("as") == "text":
        return HttpResponse(mail.body, "text/plain; charset=utf-8", headers=headers)
    return HttpResponse(mail.html, headers=headers)


@require_safe
@requires(Scope.READ)
def deliveries(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    context = {
        "subscription": _subscription(request, slug, pk),
        "mail_is_set_up": settings.CRASHBOARD_MAIL_IS_SET_UP,
    }
    return render(request, "digests/_deliveries.html", context)


@require_POST
@requires(Scope.READ)
def send_test(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    subscription = _subscription(request, slug, pk)
    if subscription.is_paused:
        messages.error(request, f"No mail was sent. {_paused_notice(subscription)}")
    else:
        scheduling.queue_test(subscription)
    return _back_to(request, subscription)


@require_POST
@requires(Scope.READ)
def remove(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    subscription = _subscription(request, slug, pk)
    subscription.delete()
    messages.success(request, f"{subscription.email} no longer gets this digest.")
    return redirect("digest-settings", slug)


@csrf_exempt
@never_cache
@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def unsubscribe(request: HttpRequest, token: str) -> HttpResponse:
    """Answer RFC 8058's one click, which comes with no cookies and must not be redirected.

    A GET only asks, because link scanners follow every link in a mail.
    """
    subscription = Subscription.objects.select_related("project").filter(token=token).first()
    if subscription and request.method == "POST":
        subscription.delete()
    context = {"subscription": subscription}
    return render(request, "digests/unsubscribe.html", context, status=200 if subscription else 404)


def _subscription(request: HttpRequest, slug: str, pk: int | None) -> Subscription:
    """Find a subscription that the user may manage. Their own need not be saved yet."""
    user, project = signed_in(request), get_object_or_404(Project, slug=slug)
    if pk is None:
        return project.subscriptions.filter(user=user).first() or Subscription(
            project=project, user=user, email=user.email, timezone=user.timezone
        )
    subscription = get_object_or_404(project.subscriptions, pk=pk)
    if subscription.user != user and not user.allows(Scope.ADMIN):
        raise PermissionDenied("Only an admin may see or change another person's digest.")
    return subscription


def _edit(request: HttpRequest, subscription: Subscription) -> HttpResponse:
    user, project = signed_in(request), subscription.project
    # A form writes even rejected input to its instance, and the page shows what is stored.
    form = SubscriptionForm(
        request.POST or None, instance=copy(subscription), any_address=user.allows(Scope.ADMIN)
    )
    if form.is_valid():
        saved = form.save()
        if saved.is_paused:
            messages.warning(request, f"Saved. {_paused_notice(saved)}")
        else:
            messages.success(request, f"Saved. {saved.email} gets a digest {saved.schedule}.")
        return _back_to(request, saved)
    context = {
        "project": project,
        "subscription": subscription,
        "form": form,
        "is_own": subscription.user == user,
        "others": project.subscriptions.exclude(user=user)
        .select_related("user")
        .prefetch_related("digests"),
        "paused_ids": set(project.subscriptions.filter(paused()).values_list("pk", flat=True)),
        "mail_is_set_up": settings.CRASHBOARD_MAIL_IS_SET_UP,
        "mail_folder": settings.EMAIL_FILE_PATH,
    }
    return render(request, "digests/settings.html", context)


def _paused_notice(subscription: Subscription) -> str:
    return f"Digests to {subscription.email} are paused while its account is deactivated."


def _back_to(request: HttpRequest, subscription: Subscription) -> HttpResponse:
    if subscription.user == request.user:
        return redirect("digest-settings", subscription.project.slug)
    return redirect("digest-settings", subscription.project.slug, subscription.pk)
