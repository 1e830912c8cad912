"""How much each release is used, and how often it ends badly."""
