from django.urls import URLPattern, URLResolver, include, path

from crashboard.sentry.cli.views import files, releases

release = [
    path("", releases.Release.as_view(), name="release"),
    path("deploys/", releases.Deploys.as_view(), name="deploys"),
    path("files/", releases.EmptyList.as_view(), name="release-files"),
]
organization: list[URLPattern | URLResolver] = [
    path("chunk-upload/", files.Chunks.as_view(), name="chunks"),
    path("artifactbundle/assemble/", releases.ArtifactBundles.as_view(), name="artifacts"),
    path("repos/", releases.EmptyList.as_view(), name="repos"),
    path("releases/", releases.Releases.as_view(), name="releases"),
    path("releases/<version>/", include(release)),
]
project: list[URLPattern | URLResolver] = [
    path("files/difs/assemble/", files.Assemble.as_view(), name="assemble"),
    path("files/dsyms/", files.Mappings.as_view(), name="mappings"),
    path(
        "files/proguard-artifact-releases",
        releases.MappingReleases.as_view(),
        name="mapping-releases",
    ),
    path("releases/", releases.Releases.as_view(), name="releases"),
    path("releases/<version>/", include(release)),
]

app_name = "sentry-cli"
urlpatterns = [
    path("", releases.Root.as_view(), name="root"),
    path("organizations/<organization>/", include(organization)),
    path("projects/<organization>/<project>/", include(project)),
]
