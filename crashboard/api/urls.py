from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from crashboard.api.views import (
    briefs,
    build_sources,
    builds,
    channels,
    crashes,
    exports,
    issues,
    lookups,
    matches,
    projects,
    releases,
    repository,
    tokens,
    uploads,
    upstream,
    variants,
)

v1 = [
    path("projects/", projects.Projects.as_view(), name="projects"),
    path("projects/<slug:slug>/", projects.ProjectDetail.as_view(), name="project"),
    path("projects/<slug:slug>/uploads/", uploads.Uploads.as_view(), name="uploads"),
    path("projects/<slug:slug>/issues/", issues.Issues.as_view(), name="issues"),
    path(
        "projects/<slug:slug>/issues/<int:number>/",
        issues.NumberedIssue.as_view(),
        name="numbered-issue",
    ),
    path("projects/<slug:slug>/match/", lookups.Lookup.as_view(), name="lookup"),
    path("token/", tokens.OwnToken.as_view(), name="token"),
    path("projects/<slug:slug>/issues/export/", exports.Issues.as_view(), name="issues-export"),
    path("projects/<slug:slug>/crashes/export/", exports.Crashes.as_view(), name="crashes-export"),
    path("projects/<slug:slug>/changes/", projects.Changes.as_view(), name="changes"),
    path("projects/<slug:slug>/missing-builds/", projects.MissingBuilds.as_view(), name="missing"),
    path("projects/<slug:slug>/channels/", channels.Channels.as_view(), name="channels"),
    path("channels/<int:id>/", channels.ChannelDetail.as_view(), name="channel"),
    path("channels/<int:id>/test/", channels.ChannelTest.as_view(), name="channel-test"),
    path("projects/<slug:slug>/releases/", releases.Releases.as_view(), name="releases"),
    path(
        "projects/<slug:slug>/releases/<path:version>/",
        releases.ReleaseDetail.as_view(),
        name="release",
    ),
    path(
        "projects/<slug:slug>/repository/", repository.RepositoryDetail.as_view(), name="repository"
    ),
    path(
        "projects/<slug:slug>/repository/suggestions/",
        repository.SuggestedPrefixes.as_view(),
        name="suggested-prefixes",
    ),
    path("projects/<slug:slug>/usage/", releases.Usage.as_view(), name="usage"),
    path("uploads/<uuid:id>/", uploads.UploadDetail.as_view(), name="upload"),
    path("uploads/<uuid:id>/raw/", uploads.UploadRaw.as_view(), name="upload-raw"),
    path("crashes/<int:id>/", crashes.CrashDetail.as_view(), name="crash"),
    path("crashes/<int:id>/build-choice/", crashes.BuildChoice.as_view(), name="build-choice"),
    path("issues/<int:id>/", issues.IssueDetail.as_view(), name="issue"),
    path("issues/<int:id>/crashes/", crashes.IssueCrashes.as_view(), name="crashes"),
    path("issues/<int:id>/brief/", briefs.Brief.as_view(), name="brief"),
    path("issues/<int:id>/trend/", issues.IssueTrend.as_view(), name="trend"),
    path("issues/<int:id>/similar/", issues.SimilarIssues.as_view(), name="similar"),
    path("issues/<int:id>/history/", issues.History.as_view(), name="history"),
    path("issues/<int:id>/comments/", issues.Comments.as_view(), name="comments"),
    path("issues/<int:id>/merge/", issues.Merge.as_view(), name="merge"),
    path("issues/<int:id>/unmerge/", issues.Unmerge.as_view(), name="unmerge"),
    path("issues/<int:id>/joins/", matches.Joins.as_view(), name="joins"),
    path(
        "issues/<int:id>/suggestions/", matches.IssueSuggestions.as_view(), name="issue-suggestions"
    ),
    path(
        "projects/<slug:slug>/suggestions/",
        matches.ProjectSuggestions.as_view(),
        name="suggestions",
    ),
    path("matches/<int:id>/accept/", matches.Accept.as_view(), name="match-accept"),
    path("matches/<int:id>/dismiss/", matches.Dismiss.as_view(), name="match-dismiss"),
    path("matches/<int:id>/undo/", matches.Undo.as_view(), name="match-undo"),
    path("issues/<int:id>/variants/", variants.Variants.as_view(), name="variants"),
    path("issues/<int:id>/split/", variants.Split.as_view(), name="split"),
    path("issues/<int:id>/unsplit/", variants.Unsplit.as_view(), name="unsplit"),
    path("issues/<int:id>/upstream/", upstream.Upstream.as_view(), name="upstream"),
    path("issues/<int:id>/filings/", upstream.Filings.as_view(), name="filings"),
    path("filings/<int:id>/", upstream.FilingDetail.as_view(), name="filing"),
    path("builds/", builds.Builds.as_view(), name="builds"),
    path("builds/<slug:build_id>/", builds.BuildDetail.as_view(), name="build"),
    path(
        "builds/<slug:build_id>/versions/<path:version>/",
        builds.BuildVersionDetail.as_view(),
        name="build-version",
    ),
    path(
        "builds/<slug:build_id>/sources/",
        build_sources.BuildSources.as_view(),
        name="build-sources",
    ),
    path(
        "builds/<slug:build_id>/commits/<str:commit>/",
        builds.BuildCommitDetail.as_view(),
        name="build-commit",
    ),
    path("build-files/<int:id>/", builds.BuildFileDownload.as_view(), name="build-file"),
    path("build-uploads/<uuid:id>/", builds.BuildUploadDetail.as_view(), name="build-upload"),
]

app_name = "api"
urlpatterns = [
    path("v1/", include(v1)),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
]
