"""Using the paste page of the project `app` as its script does."""

import html
import re

from ingest import pipeline

HTMX = {"HX-Request": "true"}


def preview(client, **fields):
    return client.post("/projects/app/paste/preview/", fields, headers=HTMX).text


def save(client, **fields):
    return client.post("/projects/app/paste/", fields, headers=HTMX)


def poll(client, response):
    return client.get(html.unescape(re.search(r'hx-get="(.+?)"', response.text)[1]), headers=HTMX)


def land(client, **fields):
    """Save, let the worker run, and return where the page goes."""
    saved = save(client, **fields)
    pipeline.process_pending()
    return poll(client, saved)["HX-Redirect"]
