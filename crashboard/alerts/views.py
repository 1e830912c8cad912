from copy import copy

from django.conf import settings
from django.contrib import messages
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST, require_safe
from django_htmx.middleware import HtmxDetails

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.alerts.announce import queue_test
from crashboard.alerts.forms import ChannelForm
from crashboard.alerts.models import Channel
from ingest.models import Project


@sensitive_post_parameters("url")
@requires(Scope.ADMIN)
@never_cache
def channels(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    form = ChannelForm(request.POST or None, instance=Channel(project=project))
    if not form.is_valid():
        return _list_page(request, project, form)
    try:
        with transaction.atomic():
            channel = form.save()
    except IntegrityError:
        messages.info(request, "The channel was already added. A secret is not shown again.")
        return redirect("alert-channels", slug)
    if channel.secret:
        # No redirect: the secret would have to be stored somewhere on its way to the next page.
        return _list_page(request, project, ChannelForm(), secret=channel.secret)
    messages.success(request, f"“{channel}” is added. Send a test to see that it works.")
    return _back_to(channel)


@sensitive_post_parameters("url")
@requires(Scope.ADMIN)
def edit(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    channel = _channel(slug, pk)
    # A form writes even rejected input to its instance, and the page shows what is stored.
    form = ChannelForm(request.POST or None, instance=copy(channel))
    if form.is_valid():
        messages.success(request, f"“{form.save()}” is saved.")
        return _back_to(channel)
    context = {"project": channel.project, "channel": channel, "form": form}
    return render(request, "alerts/edit.html", context)


@require_safe
@requires(Scope.ADMIN)
def results(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    return render(request, "alerts/_results.html", {"channel": _channel(slug, pk)})


@require_POST
@requires(Scope.ADMIN)
def send_test(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    channel = _channel(slug, pk)
    queue_test(channel)
    if HtmxDetails(request):
        return render(request, "alerts/_results.html", {"channel": channel})
    return _back_to(channel)


@require_POST
@requires(Scope.ADMIN)
def remove(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    channel = _channel(slug, pk)
    messages.success(request, f"“{channel}” is removed.")
    channel.delete()
    return redirect("alert-channels", slug)


def _channel(slug: str, pk: int) -> Channel:
    return get_object_or_404(get_object_or_404(Project, slug=slug).channels.shared(), pk=pk)


def _list_page(
    request: HttpRequest, project: Project, form: ChannelForm, secret: str = ""
) -> HttpResponse:
    context = {
        "project": project,
        "channels": project.channels.shared(),
        "form": form,
        "secret": secret,
        "mail_is_set_up": settings.CRASHBOARD_MAIL_IS_SET_UP,
        "mail_folder": settings.EMAIL_FILE_PATH,
    }
    return render(request, "alerts/channels.html", context)


def _back_to(channel: Channel) -> HttpResponse:
    page = reverse("alert-channels", args=[channel.project.slug])
    return redirect(f"{page}#channel-{channel.pk}")
