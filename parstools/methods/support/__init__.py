"""How well the characters support each clade: the tested consensus, Bremer support, resampling."""
