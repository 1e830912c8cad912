from django.urls import include, path

from crashboard.api.views import debuginfod
from crashboard.api.views.docs import DocsView
from crashboard.monitoring import health, metrics
from crashboard.web import errors

urlpatterns = [
    # First, since every start of an app comes here.
    path("", include("crashboard.sentry.urls")),
    path("api/", include("crashboard.api.urls")),
    path("api/0/", include("crashboard.sentry.cli.urls")),
    path("api/docs/", DocsView.as_view(), name="api-docs"),
    path("buildid/<slug:build_id>/debuginfo", debuginfod.DebugInfo.as_view(), name="debuginfo"),
    path("buildid/<slug:build_id>/executable", debuginfod.Executable.as_view(), name="executable"),
    path("healthz", health.healthz, name="healthz"),
    path("metrics", metrics.Metrics.as_view(), name="metrics"),
    path("", include("crashboard.accounts.urls")),
    path("", include("crashboard.alerts.urls")),
    path("", include("crashboard.dashboard.urls")),
    path("", include("crashboard.devices.urls")),
    path("", include("crashboard.digests.urls")),
    path("", include("crashboard.sources.urls")),
    path("", include("crashboard.upstream.urls")),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
