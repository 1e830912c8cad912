"""The pages that need no session."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse_lazy
from django.utils.decorators import method_decorator

from crashboard.accounts import password_links, throttle
from crashboard.accounts.forms import NewPasswordForm, ResetForm, SignInForm
from crashboard.accounts.models import User
from crashboard.web import links


class SignIn(auth.LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        # The provider returns to the public address, so the session has to begin there too.
        sso_url = links.absolute("sso-start") if settings.CRASHBOARD_OIDC else None
        return super().get_context_data(sso=settings.CRASHBOARD_OIDC, sso_url=sso_url, **kwargs)

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        username = User.normalize_username(request.POST.get("username", "").strip()[:150])
        try:
            self.attempts = throttle.count_sign_in(request, username)
        except throttle.ThrottledError as error:
            # Unbound, because rendering a bound form would check the password.
            form = SignInForm(request, initial={"username": username})
            return _refuse(request, self.template_name, self.get_context_data(form=form), error)
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        throttle.refund(self.attempts)
        response = super().form_valid(form)
        throttle.remember_browser(response, form.get_user())
        return response


@method_decorator(login_not_required, name="dispatch")
class SignOut(auth.LogoutView):
    """Open to all, so that signing out of an expired session does not ask to sign in."""


@login_not_required
def reset_password(request: HttpRequest) -> HttpResponse:
    template = "accounts/reset.html"
    form = ResetForm(request.POST if request.method == "POST" else None)
    context = {
        "form": form,
        "mail_is_set_up": settings.CRASHBOARD_MAIL_IS_SET_UP,
        "sso": settings.CRASHBOARD_OIDC,
    }
    if not form.is_valid():
        return render(request, template, context)
    email = form.cleaned_data["email"]
    try:
        throttle.count_mail(request, email)
    except throttle.ThrottledError as error:
        return _refuse(request, template, context, error)
    for user in User.objects.filter(email__iexact=email, is_active=True):
        # A password would be a way around the provider, which only an admin may open.
        if not user.uses_only_single_sign_on:
            password_links.mail_password_link(user)
    return render(
        request, template, context | {"sent_to": email, "days": password_links.link_days()}
    )


class SetPassword(auth.PasswordResetConfirmView):
    template_name = "accounts/set_password.html"
    form_class = NewPasswordForm
    token_generator = password_links.tokens
    post_reset_login = True
    success_url = reverse_lazy("home")

    def get_user(self, uidb64: str) -> User | None:
        user = super().get_user(uidb64)
        return user if isinstance(user, User) and user.is_active else None

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(person=self.user, days=password_links.link_days(), **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        response = super().form_valid(form)
        throttle.remember_browser(response, form.user)
        messages.success(self.request, "Your password is set.")
        return response


def _refuse(
    request: HttpRequest, template: str, context: dict[str, Any], error: throttle.ThrottledError
) -> HttpResponse:
    context = context | {"throttled": error}
    response = render(request, template, context, status=HTTPStatus.TOO_MANY_REQUESTS)
    response["Retry-After"] = error.seconds
    return response
