"""Passes over parent arrays."""
