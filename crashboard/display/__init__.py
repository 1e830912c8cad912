"""How numbers, kinds of crash, stacks and logs are put to people, wherever they are shown."""
