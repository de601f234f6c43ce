"""--to usher, for the commands that write a tree with its mutations."""

import numpy as np

from parstools.commands.frame.options import ending_of, given
from parstools.commands.frame.run import Run
from parstools.errors import counted
from parstools.formats.source import Source
from parstools.methods.parsimony import Characters
from parstools.methods.parsimony.ancestors import Reconstruction, commonest_states
from parstools.model.tree import Tree


def is_named_for(path: str) -> bool:
    return ending_of(path) == "pb"


def chosen_format(run: Run, to: str) -> str:
    """Without --to, the ending .pb of -o asks for one."""
    if given("to") or not is_named_for(run.out):
        return to
    run.makes = "usher"
    return "usher"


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
        run.note("mutations are from the commonest states; --reference would name a genome")
    clades = []
    if source.is_usher:
        stored = usher.annotated(source)
        if alignment.weights is not None and alignment.coordinates is not None:
            excluded = alignment.coordinates.positions[alignment.weights == 0]
            if lost := int(np.isin(stored.mutations.positions, excluded).sum()):
                run.note(f"left out {counted(lost, 'mutation')} of the tree, at excluded sites")
        if stored.clades:
            clades = [stored.clades[node] if node >= 0 else b"" for node in origins.tolist()]
    found = Reconstruction(characters, tree, run.workers, acctran, root_prefers=reference)
    run.write(
        usher_writer.write(alignment, tree, found.changes, found.root_row(), reference, clades)
    )
    return found.length
