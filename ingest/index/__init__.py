"""An inverted index from the terms of a stack to the signatures that share them."""
