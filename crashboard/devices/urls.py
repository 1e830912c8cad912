from django.urls import path

from crashboard.devices import views

urlpatterns = [
    path("devices/", views.device_names, name="device-names"),
    path("devices/remove/", views.remove_list, name="device-list-remove"),
]
