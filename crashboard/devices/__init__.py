"""The names that people know devices by. What is stored stays the identifier."""
