from django.urls import include, path

from crashboard.dashboard.views import actions, crashes, home, issue, issue_list, os_versions

urlpatterns = [
    path("", home.home, name="home"),
    path("", include("crashboard.dashboard.intake_urls")),
    path("projects/<slug:slug>/", issue_list.issue_list, name="issues"),
    path("projects/<slug:slug>/triage/", actions.act, name="triage"),
    path("projects/<slug:slug>/os-versions/", os_versions.os_versions, name="os-versions"),
    path("projects/<slug:slug>/os-versions.csv", os_versions.trend_csv, name="os-versions-csv"),
    path("issues/<int:pk>/", issue.issue_page, name="issue"),
    path("issues/<int:pk>/trend.csv", issue.trend_csv, name="issue-csv"),
    path("issues/<int:pk>/similar/", issue.similar, name="issue-similar"),
    path("issues/<int:pk>/crashes/", crashes.crash_list, name="issue-crashes"),
    path("issues/<int:pk>/delete/", actions.delete, name="issue-delete"),
    path("crashes/<int:pk>/", issue.crash_page, name="crash"),
    path("crashes/<int:pk>/threads/", crashes.threads, name="crash-threads"),
    path("crashes/<int:pk>/correct/", crashes.correct, name="crash-correct"),
    path("crashes/<int:pk>/build/", crashes.choose_build, name="crash-build"),
    path("crashes/<int:pk>/delete/", crashes.delete, name="crash-delete"),
]
