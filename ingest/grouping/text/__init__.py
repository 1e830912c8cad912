"""Normalising and matching the text in a stack: function names, messages and globs."""
