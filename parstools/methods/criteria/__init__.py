"""What a search minimises: steps or implied weights, under any constraints."""

from parstools.methods.criteria.objective import Objective

__all__ = ["Objective"]
