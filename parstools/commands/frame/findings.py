"""What a search found, in words that claim no more than was shown."""

import numpy as np

from parstools.errors import counted, listing
from parstools.methods.search import Consensus
from parstools.model.alignment import Alignment
from parstools.model.alphabet import MOLECULAR


def standing_of(consensus: Consensus) -> str:
    """How far the clades of a strict consensus are known to be in every shortest tree."""
    clades = counted(consensus.clades, "clade")
    if consensus.proven:
        return f"the strict consensus has {clades}, proven"
    if consensus.untested == consensus.clades > 1:
        return f"the strict consensus has at most {clades}, which are untested"
    if consensus.untested:
        return (
            f"the strict consensus has at most {clades}, of which {consensus.untested} had no test"
        )
    return f"{clades} of the strict consensus stood the test"


def too_few_trees(consensus: Consensus) -> str:
    remedy = "use --to consensus"
    if consensus.trees_needed:
        remedy = f"--keep {consensus.trees_needed} is enough for the true consensus"
    clades = counted(consensus.false_clades, "clade")
    return f"warning: these trees agree on {clades} that others as good lack; {remedy}"


def poor_samples(alignment: Alignment, samples: np.ndarray | None = None) -> str | None:
    """A warning, if any of these sequences is so incomplete that it fits almost anywhere."""
    if alignment.alphabet.kind not in MOLECULAR:
        return None
    called = alignment.count_cells(alignment.alphabet.is_known)
    poor = np.flatnonzero(2 * called < called.max())
    if samples is not None:
        poor = np.intersect1d(poor, samples)
    if not len(poor):
        return None
    names = listing((alignment.names[sample] for sample in poor.tolist()), 3)
    return (
        f"warning: under half of the sites are called in {names}; such samples fit in many places, "
        "and hide clades; see pars-seq --min-called"
    )
