"""Delimited text: traits, allele profiles, cluster tables and maps of names."""
