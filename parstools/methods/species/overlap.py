"""Whether gene trees share enough taxa to be joined."""

import numpy as np

from parstools.errors import DataError, listing
from parstools.methods.species.genes import GeneTrees

LEAST_SHARED = 2
_MOST_SHOWN = 4


def check_overlap(genes: GeneTrees, leaf_sets: np.ndarray) -> None:
    """Refuse trees whose taxa no character ties together: any way to join them would be as good.

    `leaf_sets` marks the taxa of each tree that tells anything.
    Two groups of trees become one when they share two taxa. Takes leaf sets x groups steps.
    """
    names = genes.taxa.names
    present = leaf_sets[:, -len(names) :]
    if unplaced := [names[taxon] for taxon in np.flatnonzero(~present.any(axis=0))]:
        raise DataError(
            f"nothing places {listing(unplaced)}, found only in trees with no inner branch or no "
            "weight; add a tree that does, or remove those trees",
            genes.place,
        )
    groups: list[int] = []
    for row in np.packbits(present, axis=1, bitorder="little"):
        group = int.from_bytes(row.tobytes(), "little")
        while near := [other for other in groups if (other & group).bit_count() >= LEAST_SHARED]:
            for other in near:
                groups.remove(other)
                group |= other
        groups.append(group)
    if len(groups) > 1:
        shown = [
            "(" + listing(name for taxon, name in enumerate(names) if group >> taxon & 1) + ")"
            for group in sorted(groups, key=int.bit_count)[:_MOST_SHOWN]
        ]
        raise DataError(
            f"the gene trees fall into {len(groups)} groups that share fewer than two taxa: "
            f"{', '.join(shown)}{', ...' if len(groups) > len(shown) else ''}; "
            "add a tree that links them, or run each group alone",
            genes.place,
        )
