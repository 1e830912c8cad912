from django.conf import settings
from django.urls import URLPattern, URLResolver, include, path

from crashboard.accounts.views import profile, signin, tokens, users

urlpatterns: list[URLPattern | URLResolver] = [
    path("login/", signin.SignIn.as_view(), name="login"),
    path("logout/", signin.SignOut.as_view(), name="logout"),
    path("password/reset/", signin.reset_password, name="reset-password"),
    path("password/<uidb64>/<token>/", signin.SetPassword.as_view(), name="set-password"),
    path("account/", profile.account, name="account"),
    path("users/", users.users, name="users"),
    path("users/<int:pk>/address/", users.change_address, name="user-address"),
    path("users/<int:pk>/role/", users.change_role, name="user-role"),
    path("users/<int:pk>/link/", users.password_link, name="user-link"),
    path("users/<int:pk>/unlink/", users.unlink, name="user-unlink"),
    path("users/<int:pk>/activate/", users.set_active, {"active": True}, name="user-activate"),
    path("users/<int:pk>/deactivate/", users.set_active, {"active": False}, name="user-deactivate"),
    path("tokens/", tokens.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
]
if settings.CRASHBOARD_OIDC:
    urlpatterns.append(path("", include("crashboard.accounts.sso.urls")))
