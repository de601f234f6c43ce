# targets: all
"""Fitch's views under implied weights.

While a branch is cut, a change at a site has a fixed cost: what one more step costs its character.
So a price is a sum over the sites that differ. It is looked up four sites at a time, since a loop
over the sites themselves would be slowed by jumps that cannot be foreseen.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Criterion, StepPtr
from cython.cimports.parstools.kernels.criteria.fitch import Fitch
from cython.cimports.parstools.kernels.criteria.fits import NIBBLE, SUBSETS, Fits
from cython.cimports.parstools.kernels.parsimony import rule
from cython.cimports.parstools.kernels.parsimony.planes import (
    BLOCK_SITES,
    LANES,
    Plane,
    block_words,
)
from cython.cimports.parstools.kernels.parsimony.statesets import StateSets
from cython.cimports.parstools.kernels.types import (
    WORD_BITS,
    Index,
    Ints,
    Long,
    LongPtr,
    Longs,
    Real,
    Word,
    WordPtr,
    WordRows,
    Words,
    bit_of,
    trailing_zeros,
    word_of,
)

# Rounding can make a later step cost a few units more than an earlier one.
MARGIN = cython.declare(Real, 0.999)


@cython.final
@cython.cclass
class ImpliedFitch(Fitch):
    """Each site of the rows is a column of one of the characters in `fits`. The columns of an
    ordered character lie side by side. A change in a column is `sizes` steps."""

    fits: Fits
    # By site:
    characters: Ints
    sizes: Longs
    costs: Longs  # of a change there alone
    least_costs: Longs  # of a change there beside others in its character
    # By character:
    starts: Ints  # its first site; one more entry ends the last
    spans: Longs  # the sum of its sizes
    sums: Longs  # by nibble of sites, then by each of its subsets: the sum of their least costs
    lanes: Index  # that hold any site
    shared_sites: Words  # by lane: the sites of the characters that have several

    def __init__(self, sets: StateSets, fits: Fits, starts: Ints, sizes: Longs) -> None:
        super().__init__(sets)
        self.is_additive = False
        self.fits, self.starts, self.sizes = fits, starts, sizes
        owners = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        self.characters = owners
        self.spans = np.bincount(owners, sizes).astype(np.int64)
        self.costs = np.zeros(len(sizes), np.int64)
        self.least_costs = np.zeros(len(sizes), np.int64)
        self.lanes = (sizes.shape[0] + WORD_BITS - 1) // WORD_BITS
        room: Index = self.layout.blocks * BLOCK_SITES
        self.sums = np.zeros(room // NIBBLE * SUBSETS, np.int64)
        self.shared_sites = np.zeros(room // WORD_BITS, np.uint64)
        for site in range(sizes.shape[0]):
            if self.spans[self.characters[site]] > sizes[site]:
                self.shared_sites[word_of(site)] |= bit_of(site)

    @cython.cfunc
    def for_one_tree(self) -> Criterion:
        return ImpliedFitch(self.sets, self.fits.copy(), self.starts, self.sizes)

    @cython.cfunc
    def with_leaves(self, views: WordRows, slots: Ints) -> Criterion:
        """A site that tells no trees apart stays, since its steps set the cost of the others."""
        sets = StateSets(slots.shape[0], self.sets.depths, self.sets.shifts)
        sets.rows[:] = np.asarray(views)[slots]
        return ImpliedFitch(sets, self.fits, self.starts, self.sizes)

    @cython.cfunc
    def continue_from(self, whole: Criterion) -> cython.void:
        self.fits.continue_from(cython.cast(ImpliedFitch, whole).fits)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> cython.void:
        self.fits.forget()
        for character in range(self.spans.shape[0]):
            self.reprice(character)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def reprice(self, character: Index) -> cython.void:
        """Bring the costs and sums of a character's sites up to its steps."""
        for site in range(self.starts[character], self.starts[character + 1]):
            size: Long = self.sizes[site]
            least: Long = self.fits.rise(character, 0, size)
            self.costs[site] = least
            if self.spans[character] > size:  # it is cheapest when all its other columns change
                least = self.fits.rise(character, self.spans[character] - size, size)
                least = cython.cast(Long, MARGIN * least)
            rise: Long = least - self.least_costs[site]
            self.least_costs[site] = least
            sums: LongPtr = cython.address(self.sums[site // NIBBLE * SUBSETS])
            bit: Index = 1 << site % NIBBLE
            subset: Index
            for subset in range(SUBSETS):
                sums[subset] += rise if subset & bit else 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def tally(self, left: WordPtr, right: WordPtr, action: Long) -> Long:
        changed = cython.declare(Plane)
        total: Long = 0
        at: Index = 0
        for block in range(self.layout.blocks):
            rule.find_disjoint(self.layout, block, left + at, right + at, changed)
            at += block_words(self.layout, block)
            for lane in range(LANES):
                while changed[lane]:
                    site = BLOCK_SITES * block + WORD_BITS * lane + trailing_zeros(changed[lane])
                    changed[lane] &= changed[lane] - 1
                    total += self.fits.tally(self.characters[site], self.sizes[site], action)
                    self.reprice(self.characters[site])
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def least_price(self, lane: Index, sites: Word) -> Long:
        sums: LongPtr = cython.address(self.sums[lane * (WORD_BITS // NIBBLE) * SUBSETS])
        total: Long = 0
        for _ in range(WORD_BITS // NIBBLE):
            total += sums[sites % SUBSETS]
            sites >>= NIBBLE
            sums += SUBSETS
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def above_least(self, left: WordPtr, right: WordPtr) -> Long:
        """What the characters of several sites cost beyond their least costs."""
        changed = cython.declare(Plane)
        total: Long = 0
        at: Index = 0
        last: Index = -1  # the character of the last change, and its steps on this branch
        steps: Long = 0
        for block in range(self.layout.blocks):
            rule.find_disjoint(self.layout, block, left + at, right + at, changed)
            at += block_words(self.layout, block)
            for lane in range(LANES):
                sites: Word = changed[lane] & self.shared_sites[LANES * block + lane]
                while sites:
                    site = BLOCK_SITES * block + WORD_BITS * lane + trailing_zeros(sites)
                    sites &= sites - 1
                    total -= self.least_costs[site]
                    if self.characters[site] == last:
                        total += self.fits.rise(last, steps, self.sizes[site])
                        steps += self.sizes[site]
                    else:
                        total += self.costs[site]
                        last, steps = self.characters[site], self.sizes[site]
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        changed = cython.declare(Plane)
        total: Long = 0
        shared: Word = 0
        at: Index = 0
        for block in range(self.layout.blocks):
            rule.find_disjoint(self.layout, block, left + at, right + at, changed)
            at += block_words(self.layout, block)
            for lane in range(LANES * block, min(LANES * (block + 1), self.lanes)):
                total += self.least_price(lane, changed[lane % LANES])
                if total > bound:
                    return total
                shared |= changed[lane % LANES] & self.shared_sites[lane]
        return total + self.above_least(left, right) if shared else total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def first_within(
        self, pruned: WordPtr, targets: WordPtr, stride: Index, count: Index, bound: Long
    ) -> Index:
        return Criterion.first_within(self, pruned, targets, stride, count, bound)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self, step: StepPtr, bound: Long) -> Long:
        Fitch.advance(self, step, bound)
        return self.price(step.rooted, step.pruned, bound)
