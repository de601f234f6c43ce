"""The best tree that can be built from given nodes (Bryant and Steel 2001), as in ASTRAL."""

from collections.abc import Iterable, Iterator

from parstools.methods.quartets.nodes import Nodes, Tripartition, tripartition
from parstools.methods.quartets.scores import Scores, Units


def best_of(scores: Scores, nodes: Iterable[Tripartition]) -> Nodes:
    """Each of the nodes must lie in some tree of them. A clade is a side without taxon 0, and
    clades are solved from the smallest up. Of equal ways to halve one, the first stays."""
    shares = scores.of_nodes(sorted(nodes))
    best: dict[int, tuple[Units, Tripartition | None]] = {
        1 << taxon: (0, None) for taxon in range(scores.taxon_count)
    }
    for node in sorted(shares, key=lambda node: sum(map(int.bit_count, _below(node)))):
        one, other = _below(node)
        total = shares[node] + best[one][0] + best[other][0]
        if one | other not in best or total > best[one | other][0]:
            best[one | other] = total, node
    chosen, clades = [], [(1 << scores.taxon_count) - 2]
    while clades:
        if (top := best[clades.pop()][1]) is not None:
            chosen.append(top)
            clades += _below(top)
    return frozenset(chosen)


def _below(node: Tripartition) -> list[int]:
    return [side for side in node if not side & 1]


def every_node(taxon_count: int) -> Iterator[Tripartition]:
    """About 3**taxon_count / 6."""
    everyone = (1 << taxon_count) - 1
    for clade in range(2, everyone, 2):
        for half in _halves(clade):
            yield tripartition(half, clade ^ half, everyone ^ clade)


def _halves(clade: int) -> Iterator[int]:
    """One half of each way to divide a set in two."""
    rest = half = clade & (clade - 1)
    while half:
        yield half
        half = (half - 1) & rest


def every_tree(taxon_count: int) -> Iterator[tuple[Tripartition, ...]]:
    everyone = (1 << taxon_count) - 1

    def trees_of(clade: int) -> Iterator[tuple[Tripartition, ...]]:
        if clade.bit_count() == 1:
            yield ()
        for half in _halves(clade):
            node, others = (
                tripartition(half, clade ^ half, everyone ^ clade),
                list(trees_of(clade ^ half)),
            )
            yield from ((node, *one, *other) for one in trees_of(half) for other in others)

    return trees_of(everyone - 1)
