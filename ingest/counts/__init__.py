"""The ledger of crash counts, and the roll-ups that are summed from it."""
