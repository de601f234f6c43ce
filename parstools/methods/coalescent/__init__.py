"""The multispecies coalescent: which gene trees a species tree gives, and what MRP makes of them.

One gene is sampled from each species. `recursion` carries any description of the lineages up the
species tree; `topologies` and `clades` are the two descriptions, and `lineages` and `formulas`
supply its arithmetic, as numbers or as polynomials.
"""
