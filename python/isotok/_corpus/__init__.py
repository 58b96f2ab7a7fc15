"""Tokenizes a whole corpus into shards. `run.py` tells the steps, and docs/corpus.md the format.

The inputs are divided into tasks by their sizes alone. A task reads its own bytes and writes its
own shard, so it makes no difference which process runs it, or when, or how often.
"""
