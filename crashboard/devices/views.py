"""The page on which an admin imports Google Play's list."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from crashboard.accounts.access import requires
from crashboard.accounts.models import Scope
from crashboard.devices import importing, play_csv
from crashboard.devices.models import DeviceList
from crashboard.web import body_limits
from crashboard.web.file_forms import takes_files


class ImportForm(forms.Form):
    file = forms.FileField(label="CSV file")


def _body_limit() -> body_limits.BodyLimit:
    return body_limits.BodyLimit(play_csv.MAX_BYTES + body_limits.ENVELOPE, play_csv.TOO_LARGE)


@requires(Scope.ADMIN)
@takes_files(_body_limit)
def device_names(request: HttpRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    if form.is_valid():
        try:
            messages.success(request, importing.import_list(form.cleaned_data["file"].read()))
            return redirect("device-names")
        except play_csv.DeviceListError as error:
            form.add_error("file", str(error))
    context = {
        "form": form,
        "device_list": DeviceList.objects.in_use().first(),
        "source_url": play_csv.SOURCE_URL,
    }
    return render(request, "devices/settings.html", context)


@require_POST
@requires(Scope.ADMIN)
def remove_list(request: HttpRequest) -> HttpResponse:
    importing.remove_list()
    messages.success(request, "Removed the list of Android devices.")
    return redirect("device-names")
