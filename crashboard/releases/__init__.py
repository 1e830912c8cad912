"""How each release is doing, and whether it is worse than another. For pages, API and alerts."""
