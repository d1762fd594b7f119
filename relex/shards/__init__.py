"""The work on one shard at each stage. A shard is named by the hash of all that decides it."""
