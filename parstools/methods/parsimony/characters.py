"""An alignment made ready for parsimony, and the lengths of trees on it."""

import math
import threading
from collections.abc import Callable
from functools import cached_property

import numpy as np

from parstools.errors import DataError, listing
from parstools.kernels.parsimony.scorer import Scorer
from parstools.kernels.parsimony.statesets import StateSets
from parstools.methods.errors import InnerNodeWithoutSample, SamplesNotInTree
from parstools.methods.parsimony import columns
from parstools.methods.parsimony.costed import Costed, find_costed
from parstools.methods.parsimony.patterns import Packed, Patterns, find_patterns
from parstools.methods.parsimony.sparse import Genomes, Tally, has_few_states
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOLECULAR
from parstools.model.names import NameIndex
from parstools.model.tree import Tree
from parstools.workers import Workers

_MOST_UNITS = 2**60
# Setting up the dense engine costs as much for this many cells as the sparse one takes for a call.
_CELLS_PER_CALL = 20
_FEWEST_SPARSE_CELLS = 100_000
_MOST_DENSE_CELLS = 300_000_000  # for a stream of trees, beyond which memory matters more


class Characters:
    """Kernels count in whole units, `scale` to a change, so that sums are exact in any order.

    Decimal weights are held exactly. Others keep about 16 digits, and lengths within
    `tolerance` units of each other are ties.
    """

    def __init__(self, alignment: Alignment, workers: Workers | None = None) -> None:
        self.alignment = alignment
        self.names = alignment.names
        self.workers = workers or Workers()
        self._index = NameIndex(alignment.names, synonyms=alignment.synonyms)
        self._local = threading.local()
        self._subset = np.arange(len(alignment)), self
        self.variable_sites = self._plain_sites = columns.variable_sites(alignment)
        self.costed = find_costed(alignment, self.variable_sites)
        for costed in self.costed:
            self._plain_sites = np.setdiff1d(self._plain_sites, costed.sites, assume_unique=True)
        self.has_ordered = alignment.ordered is not None and bool(
            alignment.ordered[self._plain_sites].any()
        )
        self.scale, self.tolerance = self._choose_scale()
        self._trees_scored = 0

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the sparse engine can score these data, and does so sooner."""
        return self.has_few_calls(_CELLS_PER_CALL)

    def has_few_calls(self, cells_per_call: int) -> bool:
        """Whether the sparse engine can take these data, and under one cell in so many differs
        from its site's commonest state."""
        alignment, cells = self.alignment, len(self.names) * len(self.variable_sites)
        if cells < _FEWEST_SPARSE_CELLS or alignment.alphabet.kind not in MOLECULAR:
            return False
        if self.has_ordered or self.costed or not has_few_states(alignment):
            return False
        # Without a reference genome the runs are from a consensus, so their number is a fair guide.
        if alignment.coordinates is None and len(alignment.runs) * cells_per_call > 2 * cells:
            return False
        return int(self._tally.dissenters.sum()) * cells_per_call < cells

    @cached_property
    def _tally(self) -> Tally:
        return Tally(self.alignment, self.variable_sites)

    @cached_property
    def genomes(self) -> Genomes:
        """For the sparse engine, which takes every site to be unordered."""
        units = np.rint(self._site_weights(self.variable_sites) * self.scale).astype(np.int64)
        return Genomes(self._tally, units, self.workers)

    @cached_property
    def reduced(self) -> Patterns:
        """Just what tells trees apart, with equal patterns merged."""
        return find_patterns(self.alignment, self._plain_sites, self.workers, reduce=True)

    @cached_property
    def fixed_units(self) -> int:
        """The length that `reduced` leaves out."""
        return int(self.units(self.reduced) @ self.reduced.fixed_costs)

    @cached_property
    def sets(self) -> StateSets:
        return self.reduced.pack(self.reduced.merge_weights(self.units(self.reduced))).sets

    def _site_weights(self, sites: np.ndarray) -> np.ndarray:
        by_site = self.alignment.weights
        return np.ones(len(sites)) if by_site is None else by_site[sites]

    def _choose_scale(self) -> tuple[int, int]:
        """Units per change, and the tolerance for ties."""
        plain = self._site_weights(self._plain_sites)
        if self.has_ordered:
            plain = self.weights(self.reduced)
        weights = np.concatenate([plain, *map(self.weights, self.costed)])
        total = float(plain.sum())
        total += sum(float(self.weights(part).sum()) * part.dearest for part in self.costed)
        room = self.most_units / max(total, 1e-280)
        if room < 1:
            raise DataError(
                "the weights are too large to add up exactly; divide them all by a constant"
            )
        for scale in (10**places for places in range(16)):
            if scale <= room and (np.rint(weights * scale) / scale == weights).all():
                return scale, 0
        scale = 2 ** int(math.log2(room))
        return scale, math.ceil(total * scale * 2.0**-49 + math.sqrt(len(weights)))

    @property
    def most_units(self) -> float:
        """For the dearest changes of all characters together.

        The longest tree has such a change for each sample, and resampling may double the weights.
        A constraint is a character that costs more than that tree.
        """
        samples = max(len(self.names), 8)
        constraints = len(self.alignment.analysis.constraints)
        return _MOST_UNITS / (2 * samples * (1 + 2 * samples * constraints))

    @cached_property
    def full(self) -> Patterns:
        """Every variable column with all its states, as ancestors need them."""
        return find_patterns(self.alignment, self._plain_sites, self.workers, reduce=False)

    @cached_property
    def full_sets(self) -> Packed:
        """`full` with each pattern once."""
        return self.full.pack(np.ones(len(self.full.depths), np.int64))

    @cached_property
    def weighted_full_sets(self) -> StateSets:
        return self.full.pack(self.full.merge_weights(self.units(self.full))).sets

    def weights(self, part: Patterns | Costed) -> np.ndarray:
        """What a change in each column costs; or a step at each costed site."""
        return part.sizes * self._site_weights(part.sites)

    def units(self, part: Patterns | Costed) -> np.ndarray:
        return np.rint(self.weights(part) * self.scale).astype(np.int64)

    def _costed_units(self, steps_of: Callable[[Costed], np.ndarray]) -> int:
        return sum(int(steps_of(part)[part.pattern_of] @ self.units(part)) for part in self.costed)

    def to_length(self, units: int) -> int | float:
        return units if self.scale == 1 else units / self.scale

    def find_rows(self, tree: Tree) -> np.ndarray:
        """Each leaf's row of the alignment, which it must have; -1 for inner nodes."""
        rows = self._index.find_all(tree.names)[tree.samples]
        rows[~tree.is_leaf] = -1
        holders = np.bincount(rows[tree.leaves] + 1)
        if holders[0] or holders.max() > 1:
            # Two leaves can claim one sample, by a space for an underscore.
            lost = (rows[tree.leaves] < 0) | (holders[rows[tree.leaves] + 1] > 1)
            names = (name for name, is_lost in zip(tree.leaf_names, lost) if is_lost)
            raise DataError(
                f"no sequence for the leaves {listing(names)}; "
                "check their spelling, add their sequences, or prune them",
                tree.place,
            )
        return rows

    def rows(self, tree: Tree) -> np.ndarray:
        """Like `find_rows`, for a tree that must have every sample as a leaf."""
        rows = self.find_rows(tree)
        if len(tree.leaves) < len(self.names):
            present = set(rows[tree.leaves].tolist())
            absent = (name for row, name in enumerate(self.names) if row not in present)
            raise SamplesNotInTree(f"no leaf for the sequences {listing(absent)}", tree.place)
        return rows

    def on_leaves_of(self, tree: Tree) -> "Characters":
        """The characters of just this tree's leaves."""
        rows = np.sort(self.find_rows(tree)[tree.leaves])
        if not np.array_equal(rows, self._subset[0]):
            self._subset = rows, Characters(self.alignment.take(rows), self.workers)
        return self._subset[1]

    def length(self, tree: Tree) -> int | float:
        """The fewest changes on this tree, over all sites (Fitch 1971; Hartigan 1973).

        Polytomies are hard. Costs O(nodes x patterns / 512) without step matrices, or O(calls).
        """
        self._trees_scored += 1
        if self.is_sparse and not self._repays_dense_setup():
            return self.to_length(
                self.genomes.length(self.genomes.tree(tree.parent, self.rows(tree)))
            )
        scorer = getattr(self._local, "scorer", None)
        if scorer is None or scorer.capacity < len(tree):
            scorer = self._local.scorer = Scorer(self.sets, len(tree))
        rows = self.rows(tree)
        scorer.load(tree.parent, rows)
        costed_units = self._costed_units(lambda part: part.steps(tree, rows))
        return self.to_length(scorer.length() + self.fixed_units + costed_units)

    def _repays_dense_setup(self) -> bool:
        """Once it is set up, the dense engine is the quicker for each further tree."""
        cells = len(self.names) * len(self.variable_sites)
        calls = len(self.names) + int(self._tally.dissenters.sum())
        return cells < min(self._trees_scored * calls * _CELLS_PER_CALL, _MOST_DENSE_CELLS)

    def labelled_length(self, tree: Tree) -> int | float:
        """The weight under the tree's own inner labels (Oggier and Datta, Definition 1)."""
        self.rows(tree)  # which checks the leaves
        name_ids = tree.name_ids
        rows = np.where(name_ids < 0, name_ids, self._index.find_all(tree.names)[name_ids])
        if rows.min() < 0:
            label = tree.label(int(rows.argmin()))
            problem = f"the label '{label}' names no leaf" if label else "a node has no label"
            raise InnerNodeWithoutSample(problem, tree.place)
        ends = rows[:-1], rows[tree.parent[:-1]]
        units = self.weighted_full_sets.total_price(*ends)
        units += self._costed_units(lambda part: part.steps_between(*ends))
        return self.to_length(units)
