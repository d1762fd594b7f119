"""One module for each command. Its `run` takes the options and prints the result."""
