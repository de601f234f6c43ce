"""Step matrices under implied weights."""

import cython
from cython.cimports.parstools.kernels.criteria.criterion import Criterion
from cython.cimports.parstools.kernels.criteria.fits import Fits
from cython.cimports.parstools.kernels.criteria.sankoff import Sankoff
from cython.cimports.parstools.kernels.types import Index, Long, WordPtr


@cython.final
@cython.cclass
class ImpliedSankoff(Sankoff):
    """Site i of the views is character i of `fits`, which has the weights."""

    fits: Fits

    def __init__(self, rows: object, blocks: object, fits: Fits) -> None:
        super().__init__(rows, blocks)
        self.is_additive = False
        self.fits = fits

    @cython.cfunc
    def on_rows(self, rows: object) -> Sankoff:
        return ImpliedSankoff(rows, self.blocks, self.fits.copy())

    @cython.cfunc
    def for_one_tree(self) -> Criterion:
        return self.on_rows(self.rows)

    @cython.cfunc
    def continue_from(self, whole: Criterion) -> cython.void:
        self.fits.continue_from(cython.cast(ImpliedSankoff, whole).fits)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def forget(self) -> cython.void:
        self.fits.forget()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh(self, block: Index, steps: WordPtr, action: Long) -> Long:
        total: Long = 0
        for lane in range(self.lanes):
            if own := self.cost_in(steps, lane):
                total += self.fits.tally(self.lanes * block + lane, own, action)
        return total
