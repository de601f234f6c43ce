"""Genomes as differences from a reference: MAPLE, VCF and BCF; and masks."""
