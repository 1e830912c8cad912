"""The bug report that goes to an owner's tracker. Needs no Django."""
