"""The numbers that steer the strategy. They affect how long it looks, never what a length is.

Work is in a Climber's units. A sweep is one swap of every branch.
"""

from typing import Literal, NamedTuple

from parstools.methods.search.protocol import Problem
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOLECULAR

Trial = Literal["afresh", "run", "ratchet", "sectors"]
Attempt = Literal["nearby", "rival", "afresh"]


class Patience(NamedTuple):
    """When a search stops; see StoppingRule."""

    # Independent trials that reach the best length. A shorter tree may have a far smaller basin,
    # so a few are not enough; but few leaves have few basins.
    hits: int = 100
    hits_per_leaf: float = 2.5
    # The work allowed without a gain is so many sweeps, but within these bounds.
    sweeps: int = 250
    sweeps_per_leaf: int = 6
    least_work: float = 1.5e8
    most_work: float = 1.5e9
    most_work_if_large: float = 5e8
    share_of_past_work: float = 1 / 3  # a search that took long to get here waits longer
    fruitless_trials: int = 3  # at least, however long each takes
    few_hits: int = 12
    times_for_few_hits: float = 1
    times_for_target: int = 10


class Testing(NamedTuple):
    """How hard the splits of a shortest tree are challenged; see Challenge."""

    # For a consensus, a split is left alone after so many attempts in vain. An attempt counts for
    # more if the split's rival is not near: by the square of its margin.
    most_attempts: int = 40
    near_temperatures: float = 2
    # Where hits come easily, fresh runs find a far island sooner than attempts at its splits do.
    # Elsewhere, the work on attempts is multiplied.
    few_hits: int = 15
    times_for_few_hits: int = 5
    fresh_runs_per_leaf: int = 6
    fewest_attempts_for_value: int = 3  # of Bremer support
    # These are shares of the first stage's work, which counts as at least `least_search_work`.
    most_work: float = 0.8
    work_for_fresh_runs: float = 0.65
    overrun: float = 0.7  # so that each split is tried once
    work_for_each_value: float = 1 / 13
    least_search_work: float = 2e8
    at_once: int = 12
    attempts: tuple[Attempt, ...] = ("nearby", "rival", "afresh", "nearby", "rival")
    rounds_from_rival: int = 5
    sector_sizes: range = range(25, 75)
    rounds_in_sector: int = 6
    # A split whose rival is this many times as far as a near one gets a quicker first attempt.
    far: float = 2
    sector_if_far: int = 20
    rounds_if_far: int = 2
    exit_breadth: float = 3
    # On more leaves, every attempt keeps to a sector, and neighbours to a radius.
    most_leaves_at_once: int = 200
    radius: int = 6


class Tuning(NamedTuple):
    patience: Patience = Patience()
    testing: Testing = Testing()

    # Where a sweep of the whole tree is slow, sectors gain far more for the same work.
    most_leaves_if_small: int = 150
    most_planes_if_small: int = 25_000  # over all leaves
    trials: tuple[Trial, ...] = ("afresh", "ratchet", "sectors", "run", "sectors")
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


# Each source tree gives many characters, so a supertree's islands are few, and its sweeps dear.
FOR_SUPERTREES = Tuning(
    patience=Patience(hits=30), testing=Testing(times_for_few_hits=2, least_search_work=5e7)
)
# From a start that is nearly right, the first trials make almost all the gain.
FOR_SPARSE_SUPERTREES = FOR_SUPERTREES._replace(
    patience=Patience(hits=30, most_work_if_large=2e8, share_of_past_work=0.1, fruitless_trials=1)
)


def for_data(alignment: Alignment) -> Tuning:
    """A matrix of morphology or traits has few characters for its taxa, and so many islands. It
    also took long to score, so a second more matters little to its owner."""
    if alignment.alphabet.kind in MOLECULAR:
        return Tuning()
    # Under implied weights few trees tie, so hits are always few, and no sign of a hard matrix.
    times = 5 if alignment.analysis.concavity is None else 1
    return Tuning(
        patience=Patience(hits=200, hits_per_leaf=4, least_work=4e8, times_for_few_hits=times),
        trials=("run", "ratchet", "run", "sectors", "run", "afresh"),
    )
