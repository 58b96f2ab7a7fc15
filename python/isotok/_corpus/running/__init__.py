"""Runs a function on each task, in local processes or on Dask. `Runner` is the way in."""
