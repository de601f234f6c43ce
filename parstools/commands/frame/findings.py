"""What a search found, in words that claim no more than was shown."""

from parstools.errors import counted
from parstools.methods.search import Consensus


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
