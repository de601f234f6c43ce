"""Distance matrices, and lists of pairs."""
