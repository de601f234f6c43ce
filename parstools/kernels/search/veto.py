"""The one hook by which a search is kept away from some trees."""

from collections.abc import Callable

import cython
import numpy as np
from cython.cimports.parstools.kernels.search.links import Links


@cython.cclass
class Veto:
    """Is shown the tree that a move would give, and may forbid it. Swaps, additions, fusions,
    sectors, ties and branch and bound all ask, but only about moves that they would prefer.

    While a tree is being built it lacks leaves. It may then be forbidden only if no tree that can
    grow from it is allowed, and one that is allowed must leave some place for the next leaf.

    This class asks `rule`, a Python function of the links. A subclass can override `forbids`, and
    run without the GIL. Several threads may ask at once.
    """

    def __init__(self, rule: Callable[[np.ndarray], bool]) -> None:
        self.rule = rule

    def forbids(self, links: Links) -> bool:
        with cython.gil:
            return self.rule(links.array)
