"""HTTP helpers that pages and the API share."""
