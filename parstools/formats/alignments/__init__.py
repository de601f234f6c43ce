"""Aligned sequences and character matrices. Every reader feeds one SequenceBuilder."""
