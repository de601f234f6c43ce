"""Fitch parsimony on bit planes, as a Problem for the strategy."""

from parstools.kernels.parsimony.statesets import StateSets
from parstools.kernels.search import climber
from parstools.kernels.search.fitch import Fitch
from parstools.kernels.search.veto import Veto
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import Climber, Moves


class FitchProblem:
    """`sets` has a row for each leaf, and at least three."""

    def __init__(self, sets: StateSets, veto: Veto | None = None) -> None:
        self.criterion = Fitch(sets)
        self.veto = veto
        self.leaves = sets.count
        self.planes = int(sets.depths.sum())

    def climber(self, seed: int, halt: Halt, moves: Moves = "tbr") -> Climber:
        return climber.Climber(self.criterion, seed, halt.flag, moves, self.veto)  # type: ignore[return-value]
