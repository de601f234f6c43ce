"""TNT and Hennig86 files: matrices, their character codes, and trees."""
