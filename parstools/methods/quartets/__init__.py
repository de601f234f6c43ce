"""The species tree that shares most quartets with the gene trees, as in ASTRAL.

A set of taxa is an int, with a bit for each. An inner node of a binary tree is a Tripartition: the
three sets that its branches lead to, ascending. A binary tree is the set of its nodes.
"""
