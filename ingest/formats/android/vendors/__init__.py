"""How consoles, engines and crash reporters change a tombstone: one module for each."""
