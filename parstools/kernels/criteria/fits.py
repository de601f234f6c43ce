"""Implied weights (Goloboff 1993): what each character costs, given its steps on one tree.

With e steps above its least, a character costs e / (e + K). Each step up to the least is charged
as the first extra step is. That adds a constant to every whole tree, and keeps all prices above 0.
"""

from __future__ import annotations

import cython
import numpy as np


@cython.final
@cython.cclass
class Fits:
    def __init__(
        self, scale: float, weights: np.ndarray, least: np.ndarray, concavities: np.ndarray
    ) -> None:
        self.scale = scale
        self.weights = weights
        self.least = least
        self.concavities = concavities
        self.first_costs = np.rint(scale / (1 + concavities)).astype(np.int64)
        self.outside = np.zeros(len(weights), np.int64)
        self.steps = np.zeros(len(weights), np.int64)

    @property
    def least_cost(self) -> int:
        """Of a tree that gives no character an extra step."""
        return int(np.multiply(self.weights, self.least) @ self.first_costs)

    def copy(self) -> Fits:
        columns = map(np.asarray, (self.weights, self.least, self.concavities))
        return Fits(self.scale, *columns)

    def continue_from(self, whole: Fits) -> None:
        self.outside = np.subtract(whole.steps, self.steps)

    def forget(self) -> None:
        for character in range(self.steps.shape[0]):
            self.steps[character] = self.outside[character]
