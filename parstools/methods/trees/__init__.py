"""Trees as wholes: building by distances, rooting, splits, consensus and comparison."""
