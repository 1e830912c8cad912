from django.urls import path

from crashboard.sources import views

urlpatterns = [
    path("projects/<slug:slug>/repository/", views.edit, name="repository"),
    path("projects/<slug:slug>/repository/remove/", views.remove, name="repository-remove"),
]
