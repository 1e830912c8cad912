"""Bundles that were stored whole, before the indexer could unpack them."""

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from symbols.builds import orphans
from symbols.builds.index_uploads import index_pending
from symbols.models import BuildUpload
from tests.support import crashy
from tests.support.chunk_uploads import source_bundle
from tests.support.stored_sources import read_source

REQUEUE = ("sentry_cli", "0002_requeue_bundles")
DROP = ("sentry_cli", "0003_drop_bundles")


@pytest.mark.django_db(transaction=True)
def test_stored_bundles_become_sources_and_the_later_one_wins(settings, tmp_path):
    settings.MIGRATION_MODULES = {}
    graph = MigrationLoader(None).graph
    state = graph.make_state([REQUEUE, *graph.leaf_nodes("symbols")])
    with connection.schema_editor() as editor:
        graph.nodes[DROP].unapply(state, editor)
    try:
        bundles = state.apps.get_model("sentry_cli", "SourceBundle").objects
        for text in (b"int old;", b"int new;"):
            (tmp_path / "bundle").write_bytes(source_bundle(crashy.BUILD_ID, {"/src/a.c": text}))
            file = orphans.save_tracked(tmp_path / "bundle", "sources")
            bundles.create(build_id=crashy.BUILD_ID, file=file, members={})
        with connection.schema_editor() as editor:
            graph.nodes[REQUEUE].apply(state.clone(), editor)
    finally:
        with connection.schema_editor() as editor:
            graph.nodes[DROP].apply(state.clone(), editor)

    assert index_pending() == 2
    assert not BuildUpload.objects.exclude(status="processed")
    assert read_source(crashy.BUILD_ID, "/src/a.c") == "int new;"
