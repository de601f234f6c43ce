from parstools.kernels.moves import Climber
from parstools.kernels.recombine import fuse
from parstools.methods.search.settings import Halt, derived_seed


def explore(matrix, seed, starts, target, halt, workers, on_best):
    best = Climber(matrix, derived_seed(seed), halt.flag)
    other = Climber(matrix, derived_seed(seed, 1), halt.flag)
    best.grow()
    best.climb(True)
    for _ in range(10):
        other.grow()
        other.climb(True)
        fuse(best, other.links)
        best.climb(False)
    on_best(best.length, best.links.copy(), 1)
    return [best.links.copy()]


def quick(matrix, seed):
    climber = Climber(matrix, seed, Halt().flag)
    climber.grow()
    climber.climb(False)
    return climber.links
