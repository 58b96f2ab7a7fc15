"""Files and texts from strangers, and the limits."""
