"""The one Fitch engine: characters, the lengths of trees, and their ancestral states."""

from parstools.methods.parsimony.characters import Characters

__all__ = ["Characters"]
