import pytest


@pytest.fixture
def api(with_token):
    return with_token("admin")
