"""Resolving and signing each distinct stack, and doing so again when builds or rules change."""
