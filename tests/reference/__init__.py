"""Short, slow tokenizers that state in plain Python what the right ids are."""
