"""Chores on alignments: joining them, and choosing their samples and sites."""
