from django.urls import include, path

from crashboard.upstream import filing_views, views

of_issue = [
    path("", views.issue_upstream, name="issue-upstream"),
    path("report.md", views.download_report, name="upstream-report"),
    path("own-code/", views.record_own_code, name="own-code-record"),
    path("filings/new/", filing_views.edit_filing, name="filing-new"),
    path("filings/<int:filing_pk>/", filing_views.edit_filing, name="filing-edit"),
    path("filings/<int:filing_pk>/remove/", filing_views.remove_filing, name="filing-remove"),
]
of_project = [
    path("", views.project_trackers, name="project-trackers"),
    path("remove/", views.remove_own_tracker, name="own-tracker-remove"),
    path("own-code/<int:pk>/remove/", views.remove_own_code, name="own-code-remove"),
    path("libraries/new/", views.edit_library, name="library-new"),
    path("libraries/<int:pk>/", views.edit_library, name="library-edit"),
    path("libraries/<int:pk>/remove/", views.remove_library, name="library-remove"),
]

urlpatterns = [
    path("issues/<int:pk>/upstream/", include(of_issue)),
    path("projects/<slug:slug>/trackers/", include(of_project)),
]
