"""Merging the copies of one crash that a file holds.

A log has libc's one-line notice, perhaps a game engine's own dump, and then the tombstone. A
bugreport adds the tombstone's file and its protobuf twin. A paste from Xcode has the console's
exception beside the debugger's stack.
"""

from ingest.crash import Crash
from ingest.formats import sanitizers
from ingest.formats.copies.console_output import fold_console_output
from ingest.formats.copies.excerpts import merge_excerpts
from ingest.formats.copies.fill_in import Folds
from ingest.formats.copies.same_process import merge_same_process
from ingest.formats.copies.sanitized import join_reports

__all__ = ["Folds", "fold_console_output", "merge_copies"]


def merge_copies(crashes: list[Crash], folds: Folds) -> list[Crash]:
    """Return one crash for each occurrence, in the order of the file."""
    # One process may print many sanitizer reports, so its id does not make them copies.
    reports = [crash for crash in crashes if crash.format == sanitizers.FORMAT]
    others = [crash for crash in crashes if crash.format != sanitizers.FORMAT]
    if len(others) > 1:
        others = merge_excerpts(merge_same_process(others, folds), folds)
    return join_reports(reports, others, folds)
