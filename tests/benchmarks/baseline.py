"""A bare DRF view that only stores the body: no middleware, no token, the product's database."""

import os
import sys

import django
from django.conf import settings
from django.db import connection, models
from django.urls import path

from crashboard.runtime.web_server import run_web

os.environ["DJANGO_SETTINGS_MODULE"] = "crashboard.settings"
settings.MIDDLEWARE, settings.ROOT_URLCONF = [], __name__
django.setup()

from rest_framework.response import Response  # noqa: E402
from rest_framework.views import APIView  # noqa: E402

from crashboard.web import body_limits, passes  # noqa: E402


class Body(models.Model):  # noqa: DJ008
    data = models.BinaryField()

    class Meta:
        app_label = "ingest"


class Store(APIView):
    authentication_classes = permission_classes = ()

    def post(self, request):
        return Response({"id": Body.objects.create(data=request.body).pk}, 202)


class StoreWhole(Store):
    """Tells the gateway to let whole reports through."""

    def post(self, request):
        passes.limit_body(request, body_limits.form())
        return super().post(request)


urlpatterns = [
    path("api/v1/projects/default/uploads/", Store.as_view()),
    path("whole/", StoreWhole.as_view()),
]

if __name__ == "__main__":
    with connection.schema_editor() as editor:
        editor.create_model(Body)
    connection.close()
    run_web("127.0.0.1", int(sys.argv[1]))
