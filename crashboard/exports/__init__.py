"""The results of a search as files: issues as CSV, and crashes as JSON lines."""
