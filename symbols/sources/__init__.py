"""The source files of builds: storing, reading and deleting them."""
