"""Clusters from a tree: the cuts, ids that last from run to run, and what holds each together."""
