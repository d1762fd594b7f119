"""The held-out split, sampling and the one training loop."""
