"""Training a dictionary for `ingest.compression` on generated reports."""
