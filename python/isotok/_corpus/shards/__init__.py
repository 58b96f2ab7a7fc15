"""The output folder: writing shards of ids, resuming, and opening the finished corpus."""
