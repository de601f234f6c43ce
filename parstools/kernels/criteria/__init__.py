"""The criteria of the search, and their combination."""
