"""Parsimony on a tree whose branches list their mutations. Costs follow those, not the sites."""
