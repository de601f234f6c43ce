"""The search: climb from several starts, and fuse the trees reached."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from parstools.methods.quartets import fusing, starts
from parstools.methods.quartets.climbing import Climber, Reach
from parstools.methods.quartets.nodes import Nodes
from parstools.methods.quartets.scores import Scores, Units
from parstools.methods.search.halt import Halt

MOST_EXACT = 9
_REACHES = Reach(radius=1), Reach(radius=4, most_loss=0.15), Reach(radius=8, most_loss=0.2)
# Further starts come from random shares of the gene trees, so that weak branches fall otherwise.
_GENE_SHARES = (0.4, 0.15, 0.05)
_FRUITLESS_STARTS = 18
# No further start is made after so much work, which is counted in rough nanoseconds. It grows
# with the taxa times the nodes of the gene trees.
_LEAST_WORK, _WORK_PER_PAIR, _MOST_WORK = 2e8, 200, 2e11
_STEP_WORK = 8000
_TIMES_FOR_TARGET = 10


class Found(NamedTuple):
    nodes: Nodes
    units: Units
    proven: bool


def search(
    scores: Scores,
    names: list[str],
    seed: int,
    halt: Halt,
    target: float | None,
    listener: Callable[[Nodes], None],
) -> Found:
    """`listener` hears of each better tree."""
    if len(names) <= MOST_EXACT:
        best = fusing.best_of(scores, fusing.every_node(len(names)))
        return Found(best, scores.of_binary(best), proven=True)
    workers, rng = scores.counter.workers, np.random.default_rng(seed)
    best = starts.first_tree(scores.genes, names, workers)
    listener(best)

    def is_done() -> bool:
        return bool(halt) or (
            target is not None and scores.to_score(scores.of_binary(best)) >= target
        )

    climbers = neighbours, near, far = [Climber(scores, reach, halt) for reach in _REACHES]
    for climber in climbers:
        if not is_done():
            listener(best := climber.climb(best))

    def work() -> int:
        return scores.work + _STEP_WORK * sum(climber.steps for climber in climbers)

    most_work = _LEAST_WORK + _WORK_PER_PAIR * len(names) * scores.counter.node_count
    times = 1 if target is None else _TIMES_FOR_TARGET
    patience, most_work = times * _FRUITLESS_STARTS, times * min(most_work, _MOST_WORK)
    met, fruitless = set(best), 0
    while fruitless < patience and work() < most_work and not is_done():
        workers.progress(
            f"best score {scores.to_score(scores.of_binary(best))}", fruitless / patience
        )
        size = 1 + int(_GENE_SHARES[fruitless % len(_GENE_SHARES)] * len(scores.genes))
        genes = [scores.genes[gene] for gene in rng.choice(len(scores.genes), size).tolist()]
        other = near.climb(neighbours.climb(starts.first_tree(genes, names, workers)))
        if halt:
            break
        met |= other
        fused = fusing.best_of(scores, met)
        fruitless += 1
        if scores.of_binary(fused) > scores.of_binary(best) + scores.tolerance:
            listener(best := far.climb(fused))
            met |= best
            fruitless = 0
    return Found(best, scores.of_binary(best), proven=False)
