"""Finds a vocabulary's files, on disk or on the hub."""
