"""Deciding what alerts. The package above delivers it."""
