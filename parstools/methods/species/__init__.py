"""Supertrees by matrix representation with parsimony (Baum 1992; Ragan 1992)."""
