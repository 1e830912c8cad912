"""Undoing what logs, terminals, mail and Markdown do to a report, once, ahead of all readers."""

from ingest.formats.unwrap.document import Document, is_long, unwrap
from ingest.formats.unwrap.log_prefixes import Line, Stamp
from symbols.base.encoding import decode

__all__ = ["Document", "Line", "Stamp", "decode", "is_long", "unwrap"]
