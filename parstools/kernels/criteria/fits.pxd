cimport cython
from parstools.kernels.criteria.criterion cimport PRICE, REMOVE
from parstools.kernels.types cimport Index, Long, Longs, Real, Reals

# implied.py sums the costs of so many sites at once, from a table of all their subsets.
cdef enum:
    NIBBLE = 4
    SUBSETS = 1 << NIBBLE

@cython.final
cdef class Fits:
    cdef Real scale  # the units to a score of 1
    # By character:
    cdef Longs weights
    cdef Longs least  # steps, on the tree that suits it best
    cdef Reals concavities  # K, in its own steps
    cdef Longs first_costs  # of one step more than the least
    cdef Longs outside  # its steps in the rest of the tree, if this tallies a sector
    cdef Longs steps

    cdef Fits copy(self)
    cdef void continue_from(self, Fits whole)
    cdef void forget(self) noexcept nogil

    cdef inline Long cost_at(self, Index character, Long steps) noexcept nogil:
        cdef Long extra = max(steps - self.least[character], 0)
        cdef Long fit = <Long> (self.scale * extra / (extra + self.concavities[character]) + 0.5)
        return self.weights[character] * (fit + (steps - extra) * self.first_costs[character])

    # What `added` steps cost, once the character has `ahead` more than it has now.
    cdef inline Long rise(self, Index character, Long ahead, Long added) noexcept nogil:
        cdef Long steps = self.steps[character] + ahead
        return self.cost_at(character, steps + added) - self.cost_at(character, steps)

    # PRICE, ADD or REMOVE some steps.
    cdef inline Long tally(self, Index character, Long steps, Long action) noexcept nogil:
        cdef Long cost = self.rise(character, -steps if action == REMOVE else 0, steps)
        if action != PRICE:
            self.steps[character] += action * steps
        return cost
