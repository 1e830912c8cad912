"""Looking at pages through the test client."""

from django.db import connection
from django.test.utils import CaptureQueriesContext


def query_count(client, url):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    return len(queries)
