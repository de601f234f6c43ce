"""Random addition, and branch swapping: NNI, SPR and TBR, downhill or at a temperature.

This is the Climber of methods/search/protocol.py, which describes each public method, for any
Criterion.
"""

from __future__ import annotations

import cython
import numpy as np
from cython.cimports.libc.math import log
from cython.cimports.parstools.kernels.criteria.criterion import Criterion
from cython.cimports.parstools.kernels.search.links import NO_SLOT, Move
from cython.cimports.parstools.kernels.search.randomness import Random
from cython.cimports.parstools.kernels.search.veto import Veto
from cython.cimports.parstools.kernels.search.views import ScoredTree
from cython.cimports.parstools.kernels.search.walks import NEAR_HOME, Walker
from cython.cimports.parstools.kernels.types import (
    NO_BOUND,
    Bytes,
    Index,
    Ints,
    Long,
    Longs,
    Real,
    Word,
    WordPtr,
)

from parstools.errors import DataError
from parstools.kernels.search import exits, fusing
from parstools.kernels.search.sectors import Sector

# The cheapest candidate after subtracting Gumbel noise is a draw from Boltzmann's distribution.
# These are 256 even quantiles of that noise, so that a random byte picks one.
GUMBEL = cython.declare(cython.float[256])
for _quantile in bytes(range(256)):
    GUMBEL[_quantile] = -log(-log((_quantile + 0.5) / 256))
# The noise hardly passes this, so a cost over MOST_NOISE x temperature above the best cannot win.
MOST_NOISE = cython.declare(Real, 6)
# Knuth's multiplier for MMIX. The top byte of so cheap a generator is noise enough.
NOISE_MULTIPLIER = cython.declare(Word, 6364136223846793005)
# On a plateau TBR's pairs run to millions. At a temperature, the nearest stops are as good as any.
MOST_WARM_STOPS = cython.declare(Index, 24)


@cython.final
@cython.cclass
class Climber:
    """`moves` is "nni", "spr" or "tbr". Work stops early once halt[0] is set."""

    moves = cython.declare(str, visibility="readonly")
    tree: ScoredTree
    walker: Walker
    random: Random
    halt: Longs
    moves_both_ends: cython.bint
    penalty: Long  # what a constraint adds to the length
    shuffled: Ints
    # The best reconnection so far of the branch that is cut:
    asks_veto: cython.bint
    best_near: Index
    best_far: Index
    best_cost: Long
    best_score: Real  # the change in length, less the noise
    # What has been done, for `work`:
    moves_made: Long
    work_in_sectors: Long
    # If this is a climber on a sector:
    part_of: object
    first_length: Long

    def __init__(
        self,
        criterion: Criterion,
        seed: Word,
        halt: Longs,
        moves: str = "tbr",
        forbidden: object = (),
        penalty: Long = NO_BOUND,
    ) -> None:
        self.moves = moves
        self.moves_both_ends = moves == "tbr"
        self.tree = ScoredTree(criterion, Veto(forbidden))
        self.penalty = penalty
        self.walker = Walker(self.tree, 1 if moves == "nni" else self.tree.links.slots)
        self.halt = halt
        self.shuffled = np.empty(self.tree.links.slots, np.int32)
        self.restart(seed)

    def restart(self, seed: Word) -> None:
        self.random = Random(seed)
        self.walker.crossings = self.walker.pairs_priced = self.tree.veto.questions = 0
        self.moves_made = self.work_in_sectors = 0

    @property
    def leaves(self) -> int:
        return self.tree.links.leaves

    @property
    def length(self) -> int:
        return self.tree.length

    @property
    def unpenalised_length(self) -> int:
        return self.tree.length % self.penalty

    @property
    def candidates(self) -> int:
        """The reconnections that have been priced."""
        return 2 * self.walker.crossings + self.walker.pairs_priced

    @property
    def work(self) -> int:
        """The factors are rough times in nanoseconds."""
        width: Index = self.tree.criterion.join_cost
        walking = self.walker.crossings * (12 + width // 4)
        moving = self.moves_made * (200 + 3 * width)
        asking = self.tree.veto.questions * 8 * self.tree.links.leaves
        return walking + moving + asking + 3 * self.walker.pairs_priced + self.work_in_sectors

    def draw(self) -> int:
        return self.random.word()

    def links(self) -> np.ndarray:
        return self.tree.links.array.copy()

    def load(self, links: Ints) -> None:
        if links.shape[0] != self.tree.links.slots:
            raise ValueError("these are the links of a tree of another size")
        with cython.nogil:
            self.tree.links.load(links)
            self.tree.refresh()

    def perturb(self, halvings: Index) -> None:
        self.tree.criterion.write_leaves(self.tree.views, halvings, self.random)
        with cython.nogil:
            self.tree.refresh()

    def shape(self, collapse: cython.bint) -> int:
        return self.tree.shape(collapse)

    def has_change(self, always: cython.bint) -> np.ndarray:
        result: Bytes = np.zeros(self.tree.links.slots, np.uint8)
        with cython.nogil:
            for slot in range(self.tree.links.slots):
                if slot < self.tree.links.back[slot]:
                    result[slot] = (
                        self.tree.must_change(slot) if always else self.tree.can_change(slot)
                    )
        return np.asarray(result).view(bool)

    def fuse(self, donor: Ints) -> int:
        return fusing.fuse(self.tree, donor)

    def split_keys(self) -> tuple:
        return exits.split_keys(self.tree.links)

    def forbid(self, keys: object) -> None:
        self.tree.veto.forbid(keys)

    def escape(self) -> bool:
        return exits.escape(self.walker)

    def cheapest_exits(self, limits: Longs, slack: Long, radius: Index) -> np.ndarray:
        return exits.cheapest(self.walker, limits, slack, radius, self.halt)

    def make(self, move: Longs) -> None:
        exits.make(self.tree, Move(move[0], move[1], move[2]))

    def sector(self, size: Index, visited: Bytes, around: Index = NO_SLOT) -> Climber:
        sector = Sector(self.tree, size, visited, self.random, around)
        seed, forbidden = self.random.word(), self.tree.veto.keys
        inner: Climber = Climber(sector.criterion, seed, self.halt, "tbr", forbidden, self.penalty)
        inner.tree.links.leaf_keys = sector.leaf_keys
        inner.load(sector.links)
        if not inner.tree.criterion.is_additive:
            inner.tree.criterion.continue_from(self.tree.criterion)
            inner.tree.refresh()
        inner.part_of, inner.first_length = sector, inner.tree.length
        return inner

    def implant(self, inner: Climber) -> None:
        inner.part_of.implant(inner.tree.links.array, inner.tree.length - inner.first_length)
        self.work_in_sectors += inner.work

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def prefer(self, near: Index, far: Index, cost: Long, score: Real) -> cython.void:
        if not self.asks_veto or self.tree.allows(self.walker.move(near, far)):
            self.best_near, self.best_far, self.best_cost, self.best_score = near, far, cost, score

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def try_moving_one_end(self, old_cost: Long, temperature: Real) -> cython.void:
        """SPR. The walks have priced these already."""
        far_start: Index = self.walker.far_start
        noise: Word = self.random.word()
        for stop in range(1, self.walker.count):
            noise = noise * NOISE_MULTIPLIER + 1
            cost: Long = self.walker.stops[stop].cost
            score: Real = cost - old_cost - temperature * GUMBEL[noise >> 56]
            if score >= self.best_score or stop == far_start:
                continue
            if stop < far_start:
                self.prefer(stop, far_start, cost, score)
            else:
                self.prefer(NEAR_HOME, stop, cost, score)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def try_moving_both_ends(self, old_cost: Long, temperature: Real) -> cython.void:
        """TBR: each near stop against each far one."""
        far_start: Index = self.walker.far_start
        near_end: Index = far_start
        far_end: Index = self.walker.count
        leeway: Long = -1  # without a temperature, only a gain will do
        if temperature:
            near_end = min(near_end, MOST_WARM_STOPS)
            far_end = min(far_end, far_start + MOST_WARM_STOPS)
            leeway = cython.cast(Long, MOST_NOISE * temperature)
        for near in range(1, near_end):
            self.walker.pairs_priced += far_end - far_start - 1
            far: Index = far_start
            while True:
                far = self.walker.next_target(near, far + 1, far_end, self.best_cost + leeway)
                if far == far_end:
                    break
                pruned: WordPtr = self.walker.rooted_at(near)
                cost: Long = self.tree.criterion.price(pruned, self.walker.rooted_at(far), NO_BOUND)
                score: Real = cost - old_cost - temperature * GUMBEL[self.random.word() % 256]
                if score < self.best_score:
                    self.prefer(near, far, cost, score)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def choose(self, old_cost: Long, temperature: Real, asks_veto: cython.bint) -> cython.bint:
        """Find the best reconnection, or at a temperature a good one. Tells whether it is new."""
        self.asks_veto = asks_veto
        self.best_near, self.best_far, self.best_cost = NEAR_HOME, self.walker.far_start, old_cost
        self.best_score = -temperature * GUMBEL[self.random.word() % 256]
        self.try_moving_one_end(old_cost, temperature)
        if self.moves_both_ends:
            self.try_moving_both_ends(old_cost, temperature)
        return self.best_near != NEAR_HOME or self.best_far != self.walker.far_start

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def swap(self, slot: Index, slack: Long, temperature: Real) -> cython.bint:
        """Cut a slot's branch, and reconnect it. Tells whether that is in a new place."""
        old_cost: Long = self.tree.cut(slot)
        has_moved: cython.bint = False
        if old_cost or temperature:
            self.walker.survey(slot, old_cost, slack)
            # Asking is slow, so only a first choice that is forbidden leads to more of it.
            has_moved = self.choose(old_cost, temperature, False) and (
                self.move(old_cost)
                or (self.choose(old_cost, temperature, True) and self.move(old_cost))
            )
        self.tree.mend(slot)
        self.moves_made += has_moved
        return has_moved

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def move(self, old_cost: Long) -> cython.bint:
        """Make the chosen move, unless it is forbidden."""
        self.tree.links.make(self.walker.move(self.best_near, self.best_far))
        return self.tree.settle_if_allowed(self.best_cost - old_cost)

    def drift(self, slack: Long, sweeps: Index, hottest: Real, coolest: Real) -> int:
        uphill: Index = 0
        with cython.nogil:
            for sweep in range(sweeps):
                temperature: Real = hottest + (coolest - hottest) * sweep / max(sweeps - 1, 1)
                for slot in range(self.tree.links.slots):
                    if slot < self.tree.links.back[slot] and not self.halt[0]:
                        before: Long = self.tree.length
                        self.swap(slot, slack, temperature)
                        uphill += self.tree.length > before
        return uphill

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shuffle_branches(self, everywhere: cython.bint) -> Index:
        """List a slot for each branch, or for each that was touched. Returns their number."""
        count: Index = 0
        for slot in range(self.tree.links.slots):
            other_end: Index = self.tree.links.back[slot]
            if slot < other_end and (
                everywhere or self.tree.touched[slot] or self.tree.touched[other_end]
            ):
                self.shuffled[count] = slot
                count += 1
        self.random.shuffle(cython.address(self.shuffled[0]), count)
        return count

    def climb(self, slack: Long, everywhere: cython.bint = False) -> None:
        improved: cython.bint = True
        with cython.nogil:
            while improved:
                improved = False
                for place in range(self.shuffle_branches(everywhere)):
                    slot: Index = self.shuffled[place]
                    self.tree.touched[slot] = self.tree.touched[self.tree.links.back[slot]] = False
                    improved |= not self.halt[0] and self.swap(slot, slack, 0)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def add_leaf(self, leaf: Index, node: Index, start: Index) -> cython.void:
        """Where it costs least. The nth tie is taken with chance 1/n, so all are equally likely."""
        # Once halted, any near place will do; but under constraints, only a far one may.
        is_hasty: cython.bint = self.halt[0] and self.penalty == NO_BOUND
        self.walker.survey_for_leaf(leaf, start, 0 if is_hasty else NO_BOUND)
        best: Index = 0
        ties: Index = 1
        for stop in range(1, self.walker.count):
            cost, least = self.walker.stops[stop].cost, self.walker.stops[best].cost
            if cost <= least:
                ties = 1 if cost < least else ties + 1
                if self.random.below(ties) == 0:
                    best = stop
        self.tree.links.add_leaf(leaf, node, self.walker.stops[best].slot)
        self.tree.settle(self.walker.stops[best].cost)
        self.tree.mend(leaf)

    def grow(self) -> None:
        leaves: Index = self.tree.links.leaves
        with cython.nogil:
            for leaf in range(leaves):
                self.shuffled[leaf] = leaf
            self.random.shuffle(cython.address(self.shuffled[0]), leaves)
            self.tree.links.begin(self.shuffled[0], self.shuffled[1])
            self.tree.refresh()
            for placed in range(2, leaves):
                start: Index = self.shuffled[self.random.below(placed)]
                self.add_leaf(self.shuffled[placed], placed - 2, start)
        if not self.escape():
            raise DataError("found no tree without the forbidden groups; forbid fewer")

    def neighbours(
        self, slack: Long, collapse: cython.bint, seen: set, room: Index, patience: Long
    ) -> list:
        found: list = []
        home: Ints = self.links()
        for slot in range(self.tree.links.slots):
            if slot > self.tree.links.back[slot] or self.halt[0]:
                continue
            cost: Long = self.tree.cut(slot)
            self.walker.survey(slot, cost, slack)
            far_start: Index = self.walker.far_start
            for near in range(far_start):
                far: Index = far_start + (near == NEAR_HOME)  # both ends at home is no move
                far_end = (
                    self.walker.count
                    if self.moves_both_ends or near == NEAR_HOME
                    else far_start + 1
                )
                while (far := self.walker.next_target(near, far, far_end, cost)) < far_end:
                    self.visit(self.walker.move(near, far), home, collapse, seen, found)
                    patience -= 1
                    if len(found) >= room or patience < 0:
                        self.tree.mend(slot)
                        return found
                    far += 1
            self.tree.mend(slot)
        return found

    @cython.cfunc
    def visit(
        self, move: Move, home: Ints, collapse: cython.bint, seen: set, found: list
    ) -> cython.void:
        """Make a move, keep its tree if the shape is new, and go back `home`."""
        self.tree.links.make(move)
        if not self.tree.settle_if_allowed(0):
            return
        shape = self.tree.shape(collapse)
        if shape not in seen:
            seen.add(shape)
            found.append(self.links())
        for slot in range(self.tree.links.slots):
            if self.tree.links.back[slot] != home[slot]:
                self.tree.links.link(slot, home[slot])
        self.tree.settle(0)
