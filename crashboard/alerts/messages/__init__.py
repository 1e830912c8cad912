"""What an alert says, and how each kind of channel is given it."""
