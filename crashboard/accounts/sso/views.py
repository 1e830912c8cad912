"""To the provider and back. Both wait for it, so they leave the threads that serve pages."""

from allauth.socialaccount.providers.base import AuthProcess, ProviderException
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import RedirectURLMixin
from django.http import HttpRequest, HttpResponse
from django.utils.decorators import method_decorator
from django.views import View
from django.views.decorators.cache import never_cache
from requests import RequestException

from crashboard.accounts.sso import failures
from crashboard.accounts.sso.protocol import Client
from crashboard.config.oidc import PROVIDER_ID
from crashboard.web import passes


@method_decorator([login_not_required, never_cache], name="dispatch")
class Start(RedirectURLMixin, View):
    """A link leads here: `form-action` would stop a form's redirect to the provider."""

    def get(self, request: HttpRequest) -> HttpResponse:
        passes.count_as_large(request)
        next_url = self.get_redirect_url()
        provider = Client(request, PROVIDER_ID).get_provider()
        try:
            response: HttpResponse = provider.redirect(request, AuthProcess.LOGIN, next_url)
        except (ProviderException, RequestException) as error:
            return failures.back_to_sign_in(request, failures.of_exception(error), next_url)
        return response

    post = get  # allauth's convention, for scripts


@method_decorator([login_not_required, never_cache], name="dispatch")
class Callback(View):
    def get(self, request: HttpRequest) -> HttpResponse:
        passes.count_as_large(request)
        finish = OAuth2CallbackView.adapter_view(Client(request, PROVIDER_ID))
        try:
            response: HttpResponse = finish(request)
        except (ProviderException, RequestException) as error:
            return failures.back_to_sign_in(request, failures.of_exception(error))
        return response
