"""None of allauth's own pages is routed."""

from django.urls import path

from crashboard.accounts.sso import views

urlpatterns = [
    path("accounts/oidc/sso/login/", views.Start.as_view(), name="sso-start"),
    path("accounts/oidc/sso/login/callback/", views.Callback.as_view(), name="sso-callback"),
]
