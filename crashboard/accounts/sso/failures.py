"""Saying why a sign-in failed. A provider's answer may hold tokens, and is never quoted whole."""

import logging
import re

import requests
from allauth.socialaccount.providers.base import ProviderException
from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseRedirect, QueryDict
from django.shortcuts import redirect
from django.utils.text import Truncator

from crashboard.config.oidc import TIMEOUT_SECONDS

logger = logging.getLogger(__name__)

STALE = "The attempt is too old, was used already, or began in another browser. Try again."
MAX_CAUSE_LENGTH = 400
# {"error":"invalid_client","error_description":"client authentication failed"}
ERROR_CODE = re.compile(r'"error"\s*:\s*"(?P<code>\w+)"')


def back_to_sign_in(request: HttpRequest, cause: str, next_url: str = "") -> HttpResponseRedirect:
    messages.error(request, f"Single sign-on failed. {Truncator(cause).chars(MAX_CAUSE_LENGTH)}")
    return redirect_to_login(next_url) if next_url else redirect("login", permanent=False)


def of_refusal(query: QueryDict) -> str:
    """Explain why the provider sent the browser back without a code."""
    code = query.get("error", "no reason given")
    reason = query.get("error_description") or code
    if code == "access_denied":
        return f"It was cancelled, or the provider denied you access: {reason}"
    return f"The provider refused: {reason}"


def of_exception(error: Exception) -> str:
    """Explain why a request to the provider failed, also to whoever runs the server."""
    cause = _explain(error)
    logger.warning("Single sign-on failed: %r", cause)
    return cause


def _explain(error: Exception) -> str:
    match error:
        case ProviderException():
            return str(error)
        case requests.Timeout():
            return f"The provider did not answer within {TIMEOUT_SECONDS} seconds."
        case requests.exceptions.SSLError():
            return "The provider's TLS certificate is not trusted, or it does not speak TLS."
        case requests.HTTPError(response=requests.Response() as response):
            return f"The provider answered {response.status_code} at {response.url}."
        case requests.JSONDecodeError():
            return "The provider's answer is no JSON. Check CRASHBOARD_OIDC_ISSUER."
        case requests.RequestException():
            return "The provider could not be reached."
    if error.__cause__:
        return f"The provider's ID token is not valid: {error.__cause__}."
    found = ERROR_CODE.search(str(error))
    code = found["code"] if found else "no reason given"
    if code in {"invalid_client", "unauthorized_client"}:
        return f"The provider refused CRASHBOARD_OIDC_CLIENT_ID or _CLIENT_SECRET: {code}."
    return f"The provider gave no token: {code}."
