"""Parsimony on many similar sequences: the sparse engine's search, and placement."""
