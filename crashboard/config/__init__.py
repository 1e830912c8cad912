"""The parts of the settings: what commands need without an installation, and the parsers."""
