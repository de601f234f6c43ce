"""--to usher, for the commands that write a tree with its mutations."""

import re

import numpy as np

from parstools.commands.frame.run import Run
from parstools.formats.source import Source
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction, commonest_states
from parstools.model.tree import Tree


def is_named_for(path: str) -> bool:
    return bool(re.search(r"\.pb(\.(gz|bz2|xz|zst))?$", path.lower()))


def write(
    run: Run,
    characters: Characters,
    tree: Tree,
    source: Source,
    origins: np.ndarray,
    acctran: bool = False,
) -> int | float:
    """`origins` has each node's number in the tree of `source`, or -1. If that is a .pb, its names
    of clades are kept. Returns the length."""
    from parstools.formats.genomes import usher, usher_writer

    alignment = characters.alignment
    reference = usher_writer.reference_states(alignment)
    if alignment.coordinates is None:
        reference = commonest_states(characters)
        run.note("mutations are from the commonest states; to add samples later, give --reference")
    clades, genome = [], None
    if source.is_usher:
        stored = usher.annotated(source)
        genome = stored.genome
        if stored.clades:
            clades = [stored.clades[node] if node >= 0 else b"" for node in origins.tolist()]
    found = Reconstruction(characters, tree, run.workers, acctran, root_prefers=reference)
    run.write(
        usher_writer.write(
            alignment, tree, found.changes, found.root_row(), reference, clades, genome
        )
    )
    return found.length
