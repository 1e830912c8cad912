"""Loading the application once, before `serve` forks, so that its processes share the memory."""

import gc
import sys
from importlib import import_module

from django.template import engines
from django.urls import reverse

#: DRF imports these if it can, for model fields and a test client that Crashboard does not use.
#: With psycopg, which the first brings, they take 15 MB.
UNUSED_BY_DRF = ("django.contrib.postgres", "requests")
#: The first sets Django up, which the others need.
MODULES = (
    "crashboard.wsgi",
    "crashboard.urls",
    "crashboard.gateway.application",
    "crashboard.runtime.worker",
)


def load_application() -> None:
    """Nothing here may start a thread or open the database: neither survives a fork."""
    # A collection would leave gaps in pages, which the children would fill, and so copy.
    gc.disable()
    _import_drf_without_extras()
    for name in MODULES:
        import_module(name)
    import_module("crashboard.celery").app.loader.import_default_modules()
    engines.all()  # loads the template tags
    reverse("healthz")  # compiles the routes
    gc.freeze()  # Later collections would write to every object, and so copy its page too.
    gc.enable()


def _import_drf_without_extras() -> None:
    hidden = [name for name in UNUSED_BY_DRF if name not in sys.modules]
    for name in hidden:
        sys.modules[name] = None  # type: ignore[assignment]  # Importing it raises ImportError.
    import_module("rest_framework.compat")
    for name in hidden:
        del sys.modules[name]
