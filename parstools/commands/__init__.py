"""One file per command, each with a click command called `main`: read, compute, write."""
