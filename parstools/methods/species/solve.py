"""The best trees for a matrix of splits: all of them if it is small, otherwise by search."""

from parstools.methods.parsimony import Characters
from parstools.methods.search import Found, Settings, search
from parstools.model.alignment import Alignment
from parstools.workers import Workers

# Nine taxa and an outgroup.
MOST_EXACT = 10


def solve(alignment: Alignment, settings: Settings, workers: Workers) -> Found:
    """Binary trees. Up to MOST_EXACT taxa, by branch and bound, with every tie up to `keep`."""
    if len(alignment) <= MOST_EXACT:
        settings = settings._replace(exact=True, seconds=None, target=None)
    return search(Characters(alignment, workers), settings, workers)
