from contextlib import nullcontext

import pytest

from symbols.binaries.indexer.process import Indexer
from symbols.binaries.limits import BuildLimits
from symbols.builds import index_cache, index_uploads, reindex
from symbols.lookup import folder_catalog


@pytest.fixture(scope="session")
def indexer():
    with Indexer(BuildLimits()) as indexer:
        yield indexer


@pytest.fixture(autouse=True)
def one_child_for_all(indexer, monkeypatch):
    """Starting a child takes half a second, so tests with the default limits share one."""

    def borrow(limits):
        return nullcontext(indexer) if limits == indexer.limits else Indexer(limits)

    for module in (index_cache, folder_catalog, index_uploads, reindex):
        monkeypatch.setattr(module, "Indexer", borrow)
