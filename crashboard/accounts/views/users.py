from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from crashboard.accounts import password_links, roles
from crashboard.accounts.access import requires
from crashboard.accounts.forms import AddressForm, NewUserForm
from crashboard.accounts.models import Role, Scope, User


@requires(Scope.ADMIN)
@never_cache
def users(request: HttpRequest) -> HttpResponse:
    form = NewUserForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _offer_link(request, form.save())
    context = {
        "form": form,
        "people": User.objects.order_by("-is_active", "username").prefetch_related("identities"),
        "roles": Role.choices,
        "sso": settings.CRASHBOARD_OIDC,
    }
    if offer := request.session.pop("password_link", None):
        person = get_object_or_404(User, pk=offer["user"])
        link = {
            "person": person,
            "url": password_links.current_link(person),
            "days": password_links.link_days(),
        }
        context["link"] = offer | link
    return render(request, "accounts/users.html", context)


@requires(Scope.ADMIN)
@require_POST
def password_link(request: HttpRequest, pk: int) -> HttpResponse:
    return _offer_link(request, get_object_or_404(User, pk=pk, is_active=True))


@requires(Scope.ADMIN)
def change_address(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    form = AddressForm(request.POST or None, instance=person)
    if form.is_valid():
        person.save(update_fields=["email"])
        messages.success(request, f"The address of {person.username} is saved.")
        return redirect("users")
    return render(request, "accounts/address.html", {"person": person, "form": form})


@requires(Scope.ADMIN)
@require_POST
def change_role(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    role = request.POST.get("role", "")
    if role not in Role.values:
        messages.error(request, f"The role must be one of {', '.join(Role.values)}.")
        return redirect("users")
    try:
        roles.set_role(person, role)
    except roles.LastAdminError as error:
        messages.error(request, str(error))
        return redirect("users")
    messages.success(request, f"{person.username} now has the role {role}.")
    return redirect("home" if person == request.user and role != Role.ADMIN else "users")


@requires(Scope.ADMIN)
@require_POST
def set_active(request: HttpRequest, pk: int, active: bool) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    try:
        roles.set_active(person, active)
    except roles.LastAdminError as error:
        messages.error(request, str(error))
    else:
        state = "can sign in again" if active else "is deactivated and signed out"
        messages.success(request, f"{person.username} {state}.")
    return redirect("users")


@requires(Scope.ADMIN)
@require_POST
def unlink(request: HttpRequest, pk: int) -> HttpResponse:
    person = get_object_or_404(User, pk=pk)
    person.identities.all().delete()
    messages.success(request, f"{person.username} is unlinked from single sign-on.")
    return redirect("users")


def _offer_link(request: HttpRequest, person: User) -> HttpResponse:
    """Mail a password link if that can be done, and show it on the next page in any case."""
    mailed = password_links.mail_password_link(person)
    if not mailed:
        password_links.end_links(person)
    failed = bool(person.email and settings.CRASHBOARD_MAIL_IS_SET_UP and not mailed)
    request.session["password_link"] = {"user": person.pk, "mailed": mailed, "failed": failed}
    return redirect("users")
