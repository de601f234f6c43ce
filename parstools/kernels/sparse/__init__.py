"""Parsimony on a tree whose branches list their mutations. Costs follow those, and not the sites."""
