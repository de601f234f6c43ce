"""Random addition, and branch swapping: NNI, SPR and TBR, downhill or with heat.

No move rescores the tree. A branch is cut; a walk leaves the cut through each side, deriving the
exact sets of each branch that it meets; and a reconnection is priced from two such sets.
"""

import cython
from cython.cimports.libc.math import log
from cython.cimports.libc.string import memset
from cython.cimports.parstools.kernels.statesets import Matrix, advance, first_within, join, price
from cython.cimports.parstools.kernels.topology import Topology
from cython.cimports.parstools.kernels.types import (
    Index,
    IntPtr,
    Ints,
    Long,
    LongPtr,
    Longs,
    Real,
    Word,
    WordPtr,
)

UNBOUNDED = 2**61
NO_BOUND = cython.declare(Long, UNBOUNDED)
MULTIPLIER = cython.declare(Word, 6364136223846793005)

# The cheapest candidate after subtracting Gumbel noise is a draw from Boltzmann's distribution.
NOISE = cython.declare(cython.float[256])
for _step in bytes(range(256)):
    NOISE[_step] = -log(-log((_step + 0.5) / 256))


@cython.final
@cython.cclass
class Climber(Topology):
    """A walk goes at most `radius` branches, and no further through one that costs `slack` more
    than the cut. With `reroots`, both sides may be rejoined anywhere (TBR); otherwise only one.

    Work stops early once halt[0] is set.
    """

    radius = cython.declare(Index, visibility="public")
    slack = cython.declare(Long, visibility="public")
    reroots = cython.declare(cython.bint, visibility="public")
    work = cython.declare(Long, visibility="public")  # in units of about a nanosecond
    candidates = cython.declare(Long, visibility="readonly")
    halt: Longs
    cuts: IntPtr
    # The branches that the walks from one cut have reached. Each side's first is the cut itself.
    found: Index
    middle: Index
    branch: IntPtr
    distance: IntPtr
    cost: LongPtr
    sets: cython.pointer[WordPtr]

    def __init__(self, matrix: Matrix, seed: Word, halt: Longs) -> None:
        Topology.__init__(self, matrix, seed)
        self.radius = self.slots
        self.slack = NO_BOUND
        self.reroots = True
        self.halt = halt
        self.cuts = self.new_ints(self.slots)
        self.branch = self.new_ints(self.slots)
        self.distance = self.new_ints(self.slots)
        self.cost = cython.cast(LongPtr, self.new_ints(2 * self.slots))
        self.sets = cython.cast(cython.pointer[WordPtr], self.new_ints(2 * self.slots))

    def restart(self, seed: Word) -> None:
        self.state = seed
        self.work = 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def view(self, slot: Index) -> WordPtr:
        return self.views + slot * self.layout.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    @cython.inline
    def cross(
        self, entry: Index, behind: WordPtr, distance: Index, guest: WordPtr, limit: Long
    ) -> cython.void:
        """Enter a node at the slot `entry`, and list its other branches that are within `limit`."""
        if entry < self.leaves or distance > self.radius:
            return
        ahead: Index = self.turn[entry]
        beside: Index = self.turn[ahead]
        for _ in range(2):
            out: WordPtr = self.spare + 2 * self.found * self.layout.width
            side, front = self.view(self.back[beside]), self.view(self.back[ahead])
            cost: Long = advance(cython.address(self.layout), behind, side, front, out, guest)
            self.branch[self.found] = ahead
            self.distance[self.found] = distance
            self.cost[self.found] = cost
            self.sets[self.found] = out + self.layout.width
            self.found += cost <= limit
            ahead, beside = beside, ahead
        self.candidates += 2
        self.work += 12 + self.layout.width // 4

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def walk(
        self, one: Index, other: Index, sets: WordPtr, guest: WordPtr, cost: Long, slack: Long
    ) -> cython.void:
        """List the branches around the one between two slots, which has these sets and cost."""
        done: Index = self.found
        self.branch[done] = -1
        self.cost[done] = cost
        self.sets[done] = sets
        self.found += 1
        if one >= 0:
            self.cross(one, self.view(other), 1, guest, cost + slack)
            self.cross(other, self.view(one), 1, guest, cost + slack)
        done += 1
        while done < self.found:
            cost = min(cost, self.cost[done])
            if self.cost[done] <= cost + slack:
                entry: Index = self.back[self.branch[done]]
                behind: WordPtr = self.sets[done] - self.layout.width
                self.cross(entry, behind, self.distance[done] + 1, guest, cost + slack)
            done += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def survey(self, slot: Index, cost: Long) -> cython.void:
        """Walk both sides of a slot's branch."""
        self.found = 0
        for _ in range(2):
            self.middle = self.found
            is_inner: cython.bint = slot >= self.leaves
            one: Index = self.back[self.turn[slot]] if is_inner else -1
            other: Index = self.back[self.turn[self.turn[slot]]] if is_inner else -1
            self.walk(one, other, self.view(slot), self.view(self.back[slot]), cost, self.slack)
            slot = self.back[slot]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def reconnect(self, slot: Index, near: Index, far: Index) -> cython.void:
        """Move the ends of a slot's branch to these branches; -1 leaves an end where it is."""
        other: Index = self.back[slot]
        if near >= 0:
            self.lift(slot)
            self.plant(slot, near)
        if far >= 0:
            self.lift(other)
            self.plant(other, far)
        self.settle()
        self.work += 200 + 3 * self.layout.width

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def swap(self, slot: Index, heat: Real) -> cython.bint:
        """Cut one branch and rejoin at the best place, or with heat at a good one."""
        layout = cython.address(self.layout)
        now: Long = price(layout, self.view(slot), self.view(self.back[slot]), NO_BOUND)
        if now == 0 and heat == 0:
            return False
        self.survey(slot, now)
        best: Long = now
        best_key: Real = -heat * NOISE[self.random() & 255]
        reach: Long = cython.cast(Long, 6 * heat) if heat else -1
        near: Index = 0
        far: Index = self.middle
        noise: Word = self.random()
        for index in range(1, self.found):
            noise = noise * MULTIPLIER + 1
            key: Real = self.cost[index] - now - heat * NOISE[noise >> 56]
            if key < best_key and index != self.middle:
                best, best_key = self.cost[index], key
                near, far = index if index < self.middle else 0, max(index, self.middle)
        # On a plateau the pairs run to millions, and with heat the nearest are as good as any.
        guests: Index = min(self.middle, 24) if heat else self.middle
        hosts: Index = min(self.found, self.middle + 24) if heat else self.found
        for index in range(1, guests if self.reroots else 0):
            host: Index = self.middle
            self.candidates += hosts - host - 1
            self.work += 3 * (hosts - host - 1)
            while True:
                guest: WordPtr = self.sets[index]
                host = first_within(layout, guest, self.sets, host + 1, hosts, best + reach)
                if host >= hosts:
                    break
                cost: Long = price(layout, guest, self.sets[host], NO_BOUND)
                key = cost - now - heat * NOISE[self.random() & 255]
                if key < best_key:
                    best, best_key, near, far = cost, key, index, host
        if near == 0 and far == self.middle:
            return False
        self.reconnect(slot, self.branch[near], self.branch[far])
        self.length += best - now
        return True

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def shuffle(self, items: IntPtr, count: Index) -> cython.void:
        for place in range(count - 1, 0, -1):
            other: Index = self.below(place + 1)
            items[place], items[other] = items[other], items[place]

    def drift(self, sweeps: Index, first_heat: Real, last_heat: Real) -> int:
        """Swap every branch, `sweeps` times, as the heat falls. Returns the uphill moves made."""
        uphill: Index = 0
        with cython.nogil:
            for sweep in range(sweeps):
                heat: Real = first_heat + (last_heat - first_heat) * sweep / max(sweeps - 1, 1)
                for slot in range(self.slots):
                    if slot < self.back[slot] and not self.halt[0]:
                        before: Long = self.length
                        self.swap(slot, heat)
                        uphill += self.length > before
        return uphill

    def climb(self, thorough: cython.bint) -> None:
        """Swap until nothing improves: anywhere if `thorough`, else where views have changed."""
        moved: cython.bint = True
        with cython.nogil:
            while moved:
                moved = False
                count: Index = 0
                for slot in range(self.slots):
                    other: Index = self.back[slot]
                    if slot < other and (thorough or self.touched[slot] or self.touched[other]):
                        self.cuts[count] = slot
                        count += 1
                self.shuffle(self.cuts, count)
                for place in range(count):
                    slot = self.cuts[place]
                    self.touched[slot] = self.touched[self.back[slot]] = False
                    moved |= not self.halt[0] and self.swap(slot, 0)

    def grow(self) -> None:
        """Add the leaves in random order, each where it costs least; ties go at random."""
        layout = cython.address(self.layout)
        origin: WordPtr = self.spare + layout.width
        with cython.nogil:
            for leaf in range(self.leaves):
                self.cuts[leaf] = leaf
            self.shuffle(self.cuts, self.leaves)
            self.begin(self.cuts[0], self.cuts[1])
            for added in range(2, self.leaves):
                leaf = self.cuts[added]
                start: Index = self.cuts[self.below(added)]
                join(layout, origin, self.view(start), self.view(self.back[start]))
                best: Long = price(layout, origin, self.view(leaf), NO_BOUND)
                self.found = 0
                slack: Long = 0 if self.halt[0] else self.slack
                self.walk(start, self.back[start], origin, self.view(leaf), best, slack)
                ties: Index = 1
                for index in range(1, self.found):
                    ties = 1 if self.cost[index] < best else ties + (self.cost[index] == best)
                    if self.cost[index] <= best and self.below(ties) == 0:
                        best, start = self.cost[index], self.branch[index]
                slot: Index = self.leaves + 3 * (added - 2)
                self.link(slot, leaf)
                self.plant(slot, start)
                self.settle()
                self.length += best
            memset(self.touched, True, self.slots)

    def neighbours(self, collapse: cython.bint, seen: set, room: Index, patience: Long) -> list:
        """The links of up to `room` trees one move away that are no longer and not in `seen`,
        to which their shapes are added. Gives up after `patience` that were."""
        found: list = []
        home: Ints = self.links.copy()
        layout = cython.address(self.layout)
        for slot in range(self.slots):
            if slot > self.back[slot] or self.halt[0]:
                continue
            now: Long = price(layout, self.view(slot), self.view(self.back[slot]), NO_BOUND)
            self.survey(slot, now)
            for index in range(self.middle):
                host: Index = self.middle - (index > 0)
                stop: Index = self.found if self.reroots or index == 0 else self.middle + 1
                while (
                    host := first_within(layout, self.sets[index], self.sets, host + 1, stop, now)
                ) < stop:
                    self.reconnect(slot, self.branch[index], self.branch[host])
                    shape = self.signature(collapse)
                    patience -= 1
                    if shape not in seen:
                        seen.add(shape)
                        found.append(self.links.copy())
                    for other in range(self.slots):
                        if self.back[other] != home[other]:
                            self.link(other, home[other])
                    self.settle()
                    if len(found) >= room or patience < 0:
                        return found
        return found
