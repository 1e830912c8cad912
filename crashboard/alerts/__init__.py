"""Telling a team at once of new issues, regressions, spikes and releases that turn worse."""
