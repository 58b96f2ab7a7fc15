"""Tokenizes a whole corpus into shards. `tokenize.py` has the steps, and docs/corpus.md the format.

- `reading/` finds the input files, divides them into tasks, and gives a task's documents to a sink.
- `running/` runs any function of a task, in local processes or on Dask.
- `shards/` is the sink that writes ids, and the output folder. The first two do not import it.
- `training/` is the sink that counts pieces instead, for `isotok train`.

A task reads its own bytes and writes its own shard, so it makes no difference which process runs
it, or when, or how often.
"""
