"""Fitch's rule on bit planes, and the lengths and ancestors of a given tree."""
