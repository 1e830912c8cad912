"""Loading the application once, before `serve` forks, so that its processes share the memory.

A page stays shared until a process writes to it, if only to count a reference. So whatever both
would work out on first use is done here.
"""

import gc
import sys
from importlib import import_module

from django.apps import apps
from django.db import connection
from django.template import engines
from django.urls import reverse

#: DRF imports these if it can, for model fields, a test client and pages that Crashboard does not
#: use. With psycopg, which the first brings, they take 16 MB.
UNUSED_BY_DRF = ("django.contrib.postgres", "requests", "pygments")
#: The same for Celery, whose other pools use them.
UNUSED_BY_CELERY = ("cffi", "greenlet")


def load_application() -> None:
    """Nothing here may start a thread or open the database: neither survives a fork."""
    # A collection would leave gaps in pages, which the children would fill, and so copy.
    gc.disable()
    _import_without("rest_framework.compat", UNUSED_BY_DRF)
    import_module("crashboard.wsgi")  # sets Django up
    import_module("crashboard.gateway.application")
    reverse("healthz")  # imports the views and compiles the routes
    engines.all()  # imports the template tags
    connection.ops.compiler("SQLCompiler")
    for model in apps.get_models():
        model._meta.get_fields()  # finds the relations
    gc.freeze()  # Later collections would write to every object.
    gc.enable()


def load_worker() -> None:
    """Only the worker needs Celery, so it is loaded after the fork."""
    _import_without("crashboard.runtime.worker", UNUSED_BY_CELERY)


def _import_without(module: str, unused: tuple[str, ...]) -> None:
    hidden = [name for name in unused if name not in sys.modules]
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]  # Importing it raises ImportError.
    import_module(module)
    for name in hidden:
        del sys.modules[name]
