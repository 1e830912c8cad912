"""From an address in a crash to its function, file and line. Needs no Django."""
