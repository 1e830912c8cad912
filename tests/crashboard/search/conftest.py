from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from crashboard.search import text_index
from crashboard.stats import trends
from tests.support import dated_crashes


@pytest.fixture
def project(project):
    """Search with the index, as an installation does. Other folders' tests search without it."""
    text_index.install()
    assert text_index.is_installed()
    return project


@pytest.fixture
def june_20(monkeypatch):
    """Make it 20 June 2025, for the search and for crashes that were some days ago."""
    clock = SimpleNamespace(now=lambda: datetime(2025, 6, 20, 12, tzinfo=UTC))
    monkeypatch.setattr(trends, "timezone", clock)
    monkeypatch.setattr(dated_crashes, "timezone", clock)
