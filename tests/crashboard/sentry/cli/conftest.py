import pytest

from tests.support.chunk_uploads import CHUNK_BYTES


@pytest.fixture
def builder(project, with_token, settings):
    """A client with a `symbols` token, on a server with small chunks."""
    settings.CRASHBOARD_MAX_CHUNK_BYTES = CHUNK_BYTES
    return with_token("symbols")


@pytest.fixture
def stored_names(settings, tmp_path):
    """Give the test an empty storage, and list one of its folders."""
    storage = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "storage"}}
    settings.STORAGES = {**settings.STORAGES, "default": storage}
    return lambda folder: list((tmp_path / "storage" / folder).glob("*/*"))
