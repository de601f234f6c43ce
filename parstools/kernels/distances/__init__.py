"""Counting differences, and building trees from the counts."""
