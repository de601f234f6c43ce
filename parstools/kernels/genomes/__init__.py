"""Scanning and writing genomes as differences from a reference."""
