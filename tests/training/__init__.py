"""Training a vocabulary."""
