"""Fitch parsimony on bit planes, as a Problem for the strategy."""

from parstools.errors import counted
from parstools.kernels.parsimony.statesets import StateSets
from parstools.kernels.search import climber
from parstools.kernels.search.fitch import Fitch
from parstools.kernels.search.veto import Veto
from parstools.memory import require_memory
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import Climber, Moves

_PLANE_BYTES = 64
_VIEWS_PER_LEAF = 4  # each leaf brings two branches, and each is seen from both ends
_COPIES_OF_LEAVES = 2  # by sample and by leaf


class FitchProblem:
    """`sets` has a row for each leaf, and at least three."""

    def __init__(self, sets: StateSets, veto: Veto | None = None) -> None:
        self.criterion = Fitch(sets)
        self.veto = veto
        self.leaves = sets.count
        self.planes = int(sets.depths.sum())

    def climber(self, seed: int, halt: Halt, moves: Moves = "tbr") -> Climber:
        return climber.Climber(self.criterion, seed, halt.flag, moves, self.veto)  # type: ignore[return-value]


def require_room(sets: StateSets, leaves: int, climbers: int) -> None:
    """Refuse at once if this many climbers, one to a thread, cannot fit in memory."""
    rows = leaves * (_VIEWS_PER_LEAF * climbers + _COPIES_OF_LEAVES)
    what = f"a search on {leaves:,} distinct samples with {counted(climbers, 'thread')}"
    advice = "use fewer " + ("threads, " if climbers > 1 else "") + "sites or samples"
    require_memory(rows * int(sets.depths.sum()) * _PLANE_BYTES, what, advice)
