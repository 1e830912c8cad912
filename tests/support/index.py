"""Checking the index of signatures against the traces that it is made from."""

from ingest.grouping.matching import terms_of
from ingest.index.entries import outline_of_trace
from ingest.index.postings import load_postings
from ingest.index.search import load_outlines
from ingest.models import IndexEntry, Posting, Signature


def assert_index_agrees(project):
    """Each signature is indexed by its earliest trace's terms and no others. For small projects."""
    project.refresh_from_db()
    signatures = Signature.objects.filter(project=project, issue__is_deleted=False)
    stored = load_outlines(signatures.values_list("pk", flat=True))
    for signature in signatures:
        earliest = signature.traces.order_by("serial", "pk").first()
        entry = stored[signature.pk]
        assert entry.trace_id == earliest.pk
        assert entry.outline == outline_of_trace(project, earliest.pk)
        terms = terms_of(entry.outline)
        assert Posting.objects.filter(entry=signature.pk).count() == len(terms)
        index = load_postings(project.pk, terms)
        assert all(signature.pk in index.best({term: 1}) for term in terms)
    assert not Posting.objects.exclude(entry__in=IndexEntry.objects.all()).exists()
