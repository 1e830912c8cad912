"""Whose code crashed, and whose code called it."""

from crashboard.upstream.owners.ranking import Owner, chain

__all__ = ["Owner", "chain"]
