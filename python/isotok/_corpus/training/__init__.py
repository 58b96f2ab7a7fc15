"""Trains a vocabulary on a corpus. Tasks count pieces, and one trainer adds them up and merges."""
