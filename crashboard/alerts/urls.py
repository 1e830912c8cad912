from django.urls import include, path

from crashboard.alerts import views

in_project = [
    path("", views.channels, name="alert-channels"),
    path("<int:pk>/", views.edit, name="channel-edit"),
    path("<int:pk>/results/", views.results, name="channel-results"),
    path("<int:pk>/test/", views.send_test, name="channel-test"),
    path("<int:pk>/remove/", views.remove, name="channel-remove"),
]

urlpatterns = [path("projects/<slug:slug>/alerts/", include(in_project))]
