"""Ancestral states and changes, in the alignment's own symbols or words."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np

from parstools.formats.alignments import fasta
from parstools.formats.quoting import comma_list
from parstools.formats.tables import tsv
from parstools.model.alignment import Alignment
from parstools.model.changes import Changes
from parstools.model.tree import Tree

_CHANGE_COLUMNS = ("site", "label", "old", "new")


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


def _site_cells(alignment: Alignment, site: int) -> tuple[int, str]:
    """Its number, and its label if it has one."""
    number, name = alignment.site_number(site), alignment.site_name(site)
    return number, "" if name == str(number) else name


def _change_cells(alignment: Alignment, changes: Changes) -> Iterator[tuple[int, str, str, str]]:
    """Each change's site, label, old state and new state. A state goes by its label, if any."""

    @cache
    def cells(site: int, old: int, new: int) -> tuple[int, str, str, str]:
        states = alignment.alphabet.states_at(site)
        labels = dict(enumerate(alignment.state_labels[site] if alignment.state_labels else ()))
        old_name, new_name = (labels.get(state) or states[state] for state in (old, new))
        return *_site_cells(alignment, site), old_name, new_name

    return map(cells, changes.sites.tolist(), changes.old.tolist(), changes.new.tolist())


def write_sites(
    alignment: Alignment, columns: Sequence[str], rows: Iterable[Sequence[tsv.Value]]
) -> Iterator[bytes]:
    """`rows` has the values of `columns` for each site."""
    labelled = ((*_site_cells(alignment, site), *row) for site, row in enumerate(rows))
    return tsv.write(["site", "label", *columns], labelled)


def write_changes(alignment: Alignment, tree: Tree, changes: Changes) -> Iterator[bytes]:
    """A branch goes by the name of the node below it."""
    rows = zip(changes.nodes.tolist(), _change_cells(alignment, changes), changes.is_certain)
    return tsv.write(
        ["branch", *_CHANGE_COLUMNS, "certain"],
        ((tree.label(node), *cells, "yes" if sure else "no") for node, cells, sure in rows),
    )


def write_synapomorphies(
    alignment: Alignment, clades: Iterable[tuple[int, list[str]]], changes: Changes
) -> Iterator[bytes]:
    """`clades` has the samples under each node that has a change."""
    listed = {node: comma_list(samples, "'") for node, samples in clades}
    rows = zip(changes.nodes.tolist(), _change_cells(alignment, changes))
    return tsv.write(["clade", *_CHANGE_COLUMNS], ((listed[node], *cells) for node, cells in rows))
