"""Each kind of vocabulary file."""
