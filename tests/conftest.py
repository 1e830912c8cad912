"""The cast that the database tests share."""

import os
from datetime import timedelta

import pytest
from django.test import Client

from crashboard.accounts.models import Role, Token, User
from crashboard.gc_tuning import reduce_collections
from ingest import changes
from ingest.models import Change, Project
from symbols.base import turns
from tests.support.servers import Server
from tests.support.services import new_postgres_database

PASSWORD = "correct horse battery"


@pytest.fixture
def project(db):
    return Project.objects.create(slug="app", name="Example App")


@pytest.fixture
def other_project(db):
    return Project.objects.create(slug="other", name="Other App")


@pytest.fixture
def no_joining(project):
    """Keep similar stacks in issues of their own, for a test that is about something else."""
    project.joins_similar_stacks = False
    project.save(update_fields=["joins_similar_stacks"])


def _user(role):
    return User.objects.create_user(role.value, f"{role}@example.com", PASSWORD, role=role)


@pytest.fixture
def admin(db):
    return _user(Role.ADMIN)


@pytest.fixture
def member(db):
    return _user(Role.MEMBER)


@pytest.fixture
def viewer(db):
    return _user(Role.VIEWER)


@pytest.fixture
def signed_in(db):
    """Make a client with a user's session."""

    def make(user):
        client = Client()
        client.force_login(user)
        return client

    return make


@pytest.fixture
def with_token(db):
    """Make a client that sends a new token."""

    def make(*scopes, project=None):
        return Client(headers={"Authorization": f"Bearer {Token.issue(scopes, project=project)}"})

    return make


@pytest.fixture
def tiny_steps(monkeypatch):
    """Make every change a large one: whoever starts it takes one step, of two rows."""
    monkeypatch.setattr(Change, "HEAD_START", timedelta())
    monkeypatch.setattr(turns, "TURN_SECONDS", 0)
    monkeypatch.setattr(changes, "STEP_ROWS", 2)


@pytest.fixture(scope="session")
def new_database():
    """Make the settings that put a server on an empty database of the suite's own kind."""
    url = os.environ.get("TEST_DATABASE_URL")
    return lambda: new_postgres_database(url) if url else {}


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_database):
    """A real `crashboard serve`, which the tests share."""
    with Server(tmp_path_factory.mktemp("server") / "data", **new_database()) as running:
        yield running


@pytest.fixture
def site(server):
    return server.new_project()


def pytest_addoption(parser):
    parser.addoption("--database-only", action="store_true", help="run only tests of the database")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--database-only"):
        items[:] = [item for item in items if _uses_database(item)]
    if os.environ.get("TEST_DATABASE_URL"):
        items[:] = [item for item in items if not item.get_closest_marker("sqlite_only")]
    # Parallel workers take files in this order, and finish together if the short ones come last.
    items.sort(key=lambda item: (not item.get_closest_marker("slow"), not _starts_server(item)))


def pytest_collection_finish():
    reduce_collections()


def _starts_server(item):
    return {"new_database", "alone"}.intersection(item.fixturenames)


def _uses_database(item):
    fixtures = {"db", "transactional_db", "new_database"}
    return fixtures.intersection(item.fixturenames) or item.get_closest_marker("django_db")
