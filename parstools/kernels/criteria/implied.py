# targets: all
"""Fitch's views under implied weights.

While a branch is cut, a change at a site has a fixed cost: what one more step costs its character.
So a price is a sum over the sites that differ. Those costs are also kept to a few binary digits,
as planes, which give a lower bound in a few vector instructions. Most moves get no further.
"""

import cython
import numpy as np
from cython.cimports.parstools.kernels.criteria.criterion import Criterion, StepPtr
from cython.cimports.parstools.kernels.criteria.fitch import Fitch
from cython.cimports.parstools.kernels.criteria.fits import DIGITS, MOST_GRAINS, Fits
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
    Longs,
    Real,
    Word,
    WordPtr,
    WordRows,
    Words,
    bit_of,
    popcount,
    trailing_zeros,
)

# The digits span the first costs of this share of the sites. Heavier sites count as less.
SPANNED_SHARE = 0.9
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
    # By character:
    starts: Ints  # its first site; one more entry ends the last
    spans: Longs  # the sum of its sizes
    # By block, digit and lane: the least that a change can cost, in whole `grain`s.
    digits: Words
    grain: Long
    per_grain: Real

    def __init__(self, sets: StateSets, fits: Fits, starts: Ints, sizes: Longs) -> None:
        super().__init__(sets)
        self.is_additive = False
        self.fits, self.starts, self.sizes = fits, starts, sizes
        owners = np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
        self.characters = owners
        self.spans = np.bincount(owners, sizes).astype(np.int64)
        self.costs = np.zeros(len(sizes), np.int64)
        self.digits = np.zeros(self.layout.blocks * DIGITS * LANES, np.uint64)
        first_costs = np.multiply(fits.weights, fits.first_costs, dtype=float)[owners] * sizes
        usual = np.sort(first_costs)[int(SPANNED_SHARE * len(sizes))] if len(sizes) else 0
        self.grain = max(int(usual / (MOST_GRAINS)), 1)
        self.per_grain = MARGIN / self.grain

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
        """Bring the costs and digits of a character's sites up to its steps."""
        for site in range(self.starts[character], self.starts[character + 1]):
            size: Long = self.sizes[site]
            least: Long = self.fits.rise(character, 0, size)
            self.costs[site] = least
            if self.spans[character] > size:  # it is cheapest when all its other columns change
                least = self.fits.rise(character, self.spans[character] - size, size)
            grains: Word = min(cython.cast(Long, least * self.per_grain), MOST_GRAINS)
            block, lane = site // BLOCK_SITES, site % BLOCK_SITES // WORD_BITS
            words: WordPtr = cython.address(self.digits[block * DIGITS * LANES + lane])
            bit: Word = bit_of(site)
            for digit in range(DIGITS):
                words[LANES * digit] = words[LANES * digit] & ~bit | bit & -(grains >> digit & 1)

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
    def lower_bound(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        changed = cython.declare(Plane)
        total: Long = 0
        at: Index = 0
        lane: Index
        for block in range(self.layout.blocks):
            rule.find_disjoint(self.layout, block, left + at, right + at, changed)
            at += block_words(self.layout, block)
            words: WordPtr = cython.address(self.digits[block * DIGITS * LANES])
            grains: Word = 0
            for lane in range(LANES):
                for digit in range(DIGITS):
                    marked: Word = changed[lane] & words[LANES * digit + lane]
                    grains += cython.cast(Word, popcount(marked)) << digit
            total += self.grain * cython.cast(Long, grains)
            if total > bound:
                break
        return total

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def price(self, left: WordPtr, right: WordPtr, bound: Long) -> Long:
        total: Long = self.lower_bound(left, right, bound)
        if total > bound:
            return total
        changed = cython.declare(Plane)
        total = 0
        at: Index = 0
        last: Index = -1  # the character of the last change, and its steps on this branch
        steps: Long = 0
        for block in range(self.layout.blocks):
            rule.find_disjoint(self.layout, block, left + at, right + at, changed)
            at += block_words(self.layout, block)
            for lane in range(LANES):
                sites: Word = changed[lane]
                while sites:
                    site = BLOCK_SITES * block + WORD_BITS * lane + trailing_zeros(sites)
                    sites &= sites - 1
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
