"""Looking at pages through the test client."""

import html

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags


def words(page):
    return " ".join(html.unescape(strip_tags(page)).split())


def query_count(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
