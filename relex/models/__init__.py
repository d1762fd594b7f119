"""Architectures, the ensemble with its vote, and the model folder."""
