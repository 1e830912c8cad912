"""The index that finds signatures with similar stacks: see `ingest.index`."""

import json
import zlib

from django.db import models

from ingest.grouping.matching import Outline
from ingest.models.issues import Signature
from ingest.models.traces import Trace


class IndexEntry(models.Model):
    """The stack that a signature is compared by: the outline of its earliest trace."""

    signature = models.OneToOneField(
        Signature, models.CASCADE, primary_key=True, related_name="index_entry"
    )
    trace = models.ForeignKey(Trace, models.CASCADE, related_name="+")
    packed_outline = models.BinaryField()

    class Meta:
        verbose_name_plural = "index entries"

    def __str__(self) -> str:
        return f"Outline of signature {self.pk}"


class Posting(models.Model):
    """Says that an entry's outline has a term."""

    pk = models.CompositePrimaryKey("term", "entry")
    #: A hash of the term and the project.
    term = models.BigIntegerField()
    entry = models.ForeignKey(IndexEntry, models.CASCADE, related_name="postings")
    #: In thousandths.
    weight = models.SmallIntegerField()

    def __str__(self) -> str:
        return f"Term {self.term} of signature {self.entry_id}"


def pack_outline(outline: Outline) -> bytes:
    return zlib.compress(json.dumps(outline.pack(), separators=(",", ":")).encode(), level=1)


def unpack_outline(data: bytes | memoryview) -> Outline:
    return Outline.unpack(json.loads(zlib.decompress(data)))
