"""The child process that runs native parsers on uploaded files."""
