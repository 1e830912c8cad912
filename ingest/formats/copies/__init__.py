"""Merging the copies of one crash that a file holds."""
