"""Ids and text against the references."""
