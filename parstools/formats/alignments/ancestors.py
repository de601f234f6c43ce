"""Ancestral states and changes, in the alignment's own symbols or words."""

from collections.abc import Iterable, Iterator

import numpy as np

from parstools.formats.alignments import fasta
from parstools.formats.tables import tsv
from parstools.model.alignment import Alignment
from parstools.model.changes import Changes
from parstools.model.tree import Tree


def write_states(
    alignment: Alignment, tree: Tree, rows: Iterable[tuple[int, np.ndarray]]
) -> Iterator[bytes]:
    """FASTA; or, for a table, a table. `rows` has each node's states, with -1 for none."""
    alphabet = alignment.alphabet
    if alphabet.site_states is not None:
        words = [[*states, "?"] for states in alphabet.site_states]
        yield from tsv.write(
            ["id", *map(alignment.site_name, range(len(words)))],
            ([tree.label(node), *map(list.__getitem__, words, row.tolist())] for node, row in rows),
        )
        return
    symbols = np.array([state.encode() for state in [*alphabet.states, "?"]])
    for node, row in rows:
        # NumPy pads the symbols with zeros to the longest, which may be a literal {01}.
        sequence = symbols.take(row).tobytes().replace(b"\0", b"")
        yield from fasta.write([str(tree.label(node))], [sequence])


def write_changes(alignment: Alignment, tree: Tree, changes: Changes) -> Iterator[bytes]:
    """A branch goes by the name of the node below it."""
    return tsv.write(
        ["branch", "site", "old", "new", "certain"],
        (
            (
                tree.label(node),
                alignment.site_name(site),
                states[old],
                states[new],
                "yes" if sure else "no",
            )
            for node, site, old, new, sure in zip(*(column.tolist() for column in changes))
            for states in [alignment.alphabet.states_at(site)]
        ),
    )
