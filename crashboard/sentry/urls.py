from django.urls import URLPattern, URLResolver, path

from crashboard.sentry import views

urlpatterns: list[URLPattern | URLResolver] = []
for start in ("api/<int:project_id>/", "os/<os>/api/<int:project_id>/"):
    for slash in ("/", ""):
        urlpatterns += [
            path(f"{start}envelope{slash}", views.envelope, name="sdk-envelope"),
            path(f"{start}minidump{slash}", views.minidump, name="sdk-minidump"),
        ]
