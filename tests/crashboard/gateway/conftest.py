import pytest

from tests.support.raw_http import Connections


@pytest.fixture
def connect(web):
    """Open connections to the module's server."""
    with Connections(web.port) as connections:
        yield connections
