"""Pictures of trees, networks and matrices.

The `*_layout` modules say where things go. `tree`, `network` and `heatmap` put them on a `canvas`,
which alone knows Matplotlib; `terminal` draws the same things with characters.
"""
