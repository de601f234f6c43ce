"""Rearranging a tree under a criterion."""
