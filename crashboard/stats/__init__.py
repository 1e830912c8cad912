"""Figures computed from the roll-ups, for pages and the API."""
