"""The changes of state that a reconstruction puts on the branches of a tree."""

from typing import NamedTuple

import numpy as np


class Changes(NamedTuple):
    """Columns, with an entry for each change."""

    nodes: np.ndarray  # below the branch
    sites: np.ndarray
    old: np.ndarray  # state
    new: np.ndarray
    is_certain: np.ndarray  # whether every most parsimonious reconstruction has it
