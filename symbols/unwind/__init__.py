"""Walking the stacks of a dumped process. No Django."""
