"""An Objective on some leaves, as a Problem for the strategy."""

from dataclasses import dataclass

from parstools.errors import counted
from parstools.kernels.search import climber
from parstools.memory import require_memory
from parstools.methods.criteria.objective import Terms
from parstools.methods.search.halt import Halt
from parstools.methods.search.protocol import UNBOUNDED, Climber, Links, Moves

_PLANE_BYTES, _PLANE_WORDS = 64, 8
_VIEWS_PER_LEAF = 4  # each leaf brings two branches, and each is seen from both ends
_COPIES_OF_LEAVES = 2  # by sample and by leaf


@dataclass(frozen=True)
class ViewProblem:
    """Its climbers keep a view at each end of each branch. There are at least three leaves."""

    terms: Terms

    @property
    def leaves(self) -> int:
        return self.terms.criterion.leaves  # type: ignore[attr-defined]

    @property
    def planes(self) -> int:
        return self.terms.criterion.width // _PLANE_WORDS  # type: ignore[attr-defined]

    @property
    def forbidden(self) -> tuple[int, ...]:
        return self.terms.forbidden

    def allowed_start(self, links: Links, halt: Halt) -> Links:
        """The tree, after the moves that it takes to meet the constraints."""
        if not (self.forbidden or self.terms.required):
            return links
        climber = self.climber(0, halt)
        climber.load(links)
        has_escaped = climber.escape()
        if not self.terms.is_allowed(climber.length):
            climber.climb(UNBOUNDED, everywhere=True)
        if not (has_escaped and self.terms.is_allowed(climber.length)):
            climber.grow()
        return climber.links()

    def forbidding(self, key: int) -> "ViewProblem":
        return ViewProblem(self.terms._replace(forbidden=(*self.forbidden, key)))

    def climber(self, seed: int, halt: Halt, moves: Moves = "tbr") -> Climber:
        criterion, penalty = self.terms.criterion, self.terms.penalty
        return climber.Climber(criterion, seed, halt.flag, moves, self.forbidden, penalty)  # type: ignore[return-value]


def require_room(planes: int, leaves: int, climbers: int) -> None:
    """Refuse at once if this many climbers, one to a thread, cannot fit in memory."""
    rows = leaves * (_VIEWS_PER_LEAF * climbers + _COPIES_OF_LEAVES)
    what = f"a search on {leaves:,} distinct samples with {counted(climbers, 'thread')}"
    advice = "use fewer " + ("threads, " if climbers > 1 else "") + "sites or samples"
    require_memory(rows * planes * _PLANE_BYTES, what, advice)
