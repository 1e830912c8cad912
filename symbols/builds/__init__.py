"""The installation's stored builds: receiving, indexing, finding and deleting them."""
