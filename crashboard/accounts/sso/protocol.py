"""django-allauth speaks OpenID Connect, and hands over here before it would store anything."""

from functools import cached_property
from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialLogin
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.contrib import auth
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import reverse

from crashboard.accounts.sso import admission, claims, failures
from crashboard.config.oidc import SingleSignOn
from crashboard.web import links

ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def _settings() -> SingleSignOn:
    assert settings.CRASHBOARD_OIDC
    return settings.CRASHBOARD_OIDC


def _expect_object(response: requests.Response, **options: Any) -> None:
    """allauth takes every answer for a JSON object, and would fail on any other value."""
    if response.ok and not response.is_redirect and not isinstance(response.json(), dict):
        raise ProviderException(f"The provider's answer at {response.url} is no JSON object.")


class Client(OpenIDConnectOAuth2Adapter):  # type: ignore[misc]
    def get_callback_url(self, request: HttpRequest, app: object) -> str:
        return links.absolute("sso-callback")

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        """ID tokens are checked against this document's issuer, so it has to be ours."""
        config = super().openid_config
        for name in ("issuer", *ENDPOINTS):
            if not isinstance(config.get(name), str):
                raise ProviderException(f"The provider's discovery document has no {name}.")
        if str(config["issuer"]).rstrip("/") != _settings().issuer:
            raise ProviderException(
                f"The provider calls itself {config['issuer']}, "
                "which is not CRASHBOARD_OIDC_ISSUER."
            )
        return dict(config)


class Provider(OpenIDConnectProvider):  # type: ignore[misc]
    oauth2_adapter_class = Client

    def extract_uid(self, data: dict[str, claims.Claims]) -> str:
        subject = data.get("id_token", {}).get("sub")
        if not subject or subject != data["userinfo"].get("sub"):
            raise ProviderException("The provider sent no ID token for this user.")
        return str(subject)


class Outcomes(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """Both outcomes end allauth's work by raising the response."""

    def get_requests_session(self) -> requests.Session:
        session: requests.Session = super().get_requests_session()
        session.hooks["response"].append(_expect_object)
        return session

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        answers, next_url = sociallogin.account.extra_data, sociallogin.state.get("next", "")
        person = claims.person_from(answers["id_token"], answers["userinfo"])
        try:
            user = admission.admit(person, _settings())
        except admission.NotAdmittedError as error:
            response = failures.back_to_sign_in(request, str(error), next_url)
        else:
            auth.login(request, user)
            response = HttpResponseRedirect(next_url or reverse("home"))
        raise ImmediateHttpResponse(response)

    def on_authentication_error(
        self,
        request: HttpRequest,
        provider: Provider,
        error: str,
        exception: Exception | None,
        extra_context: dict[str, Any],
    ) -> NoReturn:
        state = extra_context.get("state")
        if not state:
            raise ImmediateHttpResponse(failures.back_to_sign_in(request, failures.STALE))
        cause = failures.of_exception(exception) if exception else failures.of_refusal(request.GET)
        raise ImmediateHttpResponse(failures.back_to_sign_in(request, cause, state.get("next", "")))
