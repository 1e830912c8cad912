"""Source bundles from sentry-cli."""

from crashboard.sentry.cli.models import Chunk
from symbols.models import SourceSet
from symbols.sources.delete import delete_sources
from tests.support import crashy
from tests.support.chunk_uploads import announce, source_bundle, upload
from tests.support.stored_sources import read_source

PATH = "/src/crashy.cpp"
BUNDLE = source_bundle(crashy.BUILD_ID, {PATH: b"int a;\n"})
LATER = source_bundle(crashy.BUILD_ID, {"/usr/include/math.h": b"int b;"})


def test_a_later_bundle_with_fewer_files_takes_none_away(builder):
    assert [upload(builder, bundle)["state"] for bundle in (BUNDLE, LATER)] == ["ok", "ok"]
    assert read_source(crashy.BUILD_ID, PATH) == "int a;\n"
    assert read_source(crashy.BUILD_ID, "/usr/include/math.h") == "int b;"


def test_a_bundle_is_asked_for_again_only_once_its_sources_were_removed(builder):
    upload(builder, BUNDLE)
    Chunk.objects.all().delete()
    assert announce(builder, BUNDLE)["state"] == "ok"

    delete_sources(SourceSet.objects.all())
    upload(builder, LATER)

    assert announce(builder, BUNDLE)["state"] == "not_found"


def test_the_client_is_told_why_a_bundle_is_refused(builder):
    answer = upload(builder, BUNDLE[:-30])
    assert answer["state"] == "error"
    assert "truncated or damaged" in answer["detail"]
