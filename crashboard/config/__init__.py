"""The parts of the settings that commands also need without Django."""
