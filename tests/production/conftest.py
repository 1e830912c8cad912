import pytest

from tests.production.setups import Alone, ScaledOut
from tests.support import services


@pytest.fixture(scope="session")
def postgres():
    with services.Postgres() as service:
        yield service


@pytest.fixture(scope="session")
def redis():
    with services.Redis() as service:
        yield service


@pytest.fixture(scope="session")
def s3():
    with services.S3() as service:
        yield service


@pytest.fixture
def alone(tmp_path):
    with Alone(tmp_path / "data") as setup:
        yield setup


@pytest.fixture
def outside_parts(postgres, redis, s3):
    """The settings for a new database, broker and storage."""
    return postgres.new_database() | redis.new_broker() | s3.new_storage()


@pytest.fixture
def scaled_out(tmp_path, outside_parts):
    with ScaledOut(tmp_path, **outside_parts) as setup:
        yield setup


@pytest.fixture(params=["alone", "scaled_out"])
def start(request, tmp_path):
    """Make either set-up, with further settings. Use it in a `with` statement."""
    if request.param == "alone":
        return lambda **settings: Alone(tmp_path / "data", **settings)
    parts = request.getfixturevalue("outside_parts")
    return lambda **settings: ScaledOut(tmp_path, **parts, **settings)
