"""The numbers that steer the strategy. They affect how long it looks, never what a length is.

Work is in a Climber's units. A sweep is one swap of every branch.
"""

from typing import Literal, NamedTuple

from parstools.methods.search.protocol import Problem

Trial = Literal["afresh", "ratchet", "sectors"]


class Patience(NamedTuple):
    """When a search stops; see StoppingRule."""

    hits: int = 8  # independent trials that reach the best length
    # The work allowed without a gain is so many sweeps, but within these bounds.
    sweeps: int = 250
    sweeps_per_leaf: int = 6
    least_work: float = 1.5e8
    most_work: float = 1.5e9
    most_work_if_large: float = 5e8
    share_of_past_work: float = 1 / 3  # a search that took long to get here waits longer
    fruitless_trials: int = 3  # at least, however long each takes
    times_for_target: int = 10


class Tuning(NamedTuple):
    patience: Patience = Patience()

    # Where a sweep of the whole tree is slow, sectors gain far more for the same work.
    most_leaves_if_small: int = 150
    most_planes_if_small: int = 25_000  # over all leaves
    trials: tuple[Trial, ...] = ("afresh", "ratchet", "sectors", "ratchet", "sectors")
    trials_if_large: tuple[Trial, ...] = (
        "sectors",
        "sectors",
        "sectors",
        "ratchet",
        "sectors",
        "sectors",
    )
    most_leaves_added: int = 1000  # above this, a large problem starts from a spanning tree

    # More trials run side by side as the best tree settles, and each gets one sweep more.
    fewest_at_once: int = 4
    most_at_once: int = 32
    trials_per_widening: int = 6
    first_sweeps: int = 20
    fewest_sweeps: int = 4
    most_trial_work: float = 1.5e8
    trials_within_patience: int = 8
    sweeps_per_ratchet: int = 8

    # Sizes of sectors, in leaves.
    sector_sizes: range = range(60, 260)
    smallest_sector: int = 20
    pilot_sector: int = 300  # on which a large problem is measured
    sector_bytes: int = 4 << 20  # for the leaves' views, which limits sectors of very long rows
    least_sector_limit: int = 30
    fewest_sector_sweeps: int = 8

    def is_large(self, problem: Problem) -> bool:
        return (
            problem.leaves > self.most_leaves_if_small
            and problem.leaves * problem.planes > self.most_planes_if_small
        )
