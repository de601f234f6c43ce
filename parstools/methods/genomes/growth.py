"""A first tree of genomes, by adding samples in batches, each where it costs least."""

from collections.abc import Callable

import numpy as np

from parstools.methods.genomes.swapping import Shape, Swapper
from parstools.methods.parsimony.sparse import Genomes
from parstools.methods.search.halt import Halt
from parstools.model.tree import NONE

# A batch adds this share to the tree. Its samples do not see each other until they are swapped.
_BATCH_SHARE = 0.2
# Samples go in random order, but those that lack over this share of sites wait for fuller ones.
_MISSING_STEP = 0.01


def grow(
    genomes: Genomes,
    start: Shape | None,
    seed: int,
    progress: Callable[[float], None] = lambda share: None,
    longest: float = np.inf,
) -> Swapper:
    """A tree of every sample, from one of some or from nothing. It cannot be halted, but
    is left unfinished once it passes `longest`.

    Costs a few passes over the finished tree, and a search of its index for each sample.
    """
    count = genomes.rows.samples
    order = np.random.default_rng(seed).permutation(count).astype(np.int32)
    missing_steps = genomes.rows.missing_counts() // (_MISSING_STEP * len(genomes.sites) + 1)
    order = order[np.argsort(missing_steps[order], kind="stable")]
    if start is None:
        start = Shape(np.array([1, NONE], np.int32), np.array([order[0], NONE], np.int32))
    waiting = order[~np.isin(order, start.samples)]
    swapper = Swapper(genomes, start, seed, Halt())
    while len(waiting) and swapper.length <= longest:
        size = 1 + int(_BATCH_SHARE * (count - len(waiting)))
        batch, waiting = waiting[:size], waiting[size:]
        swapper.swap(swapper.add(batch))
        progress(1 - len(waiting) / count)
    return swapper
