"""What can be said about a crash from its evidence. Needs no Django."""
