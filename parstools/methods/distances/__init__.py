"""Distances between the samples of an alignment."""

from parstools.methods.distances.models import AlignmentDistances

__all__ = ["AlignmentDistances"]
