"""Unix filters for parsimony and clustering."""

__version__ = "0.1.0"
