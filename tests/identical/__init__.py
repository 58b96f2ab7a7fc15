"""The same answers in every runtime."""
