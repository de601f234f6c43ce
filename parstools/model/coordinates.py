"""Where an alignment's sites lie in a reference genome."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from parstools.model.arrays import offsets_of
from parstools.model.check import check_column, require


class Chromosome(NamedTuple):
    name: str
    length: int | None  # a VCF need not say


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The sites of chromosome c are bounds[c]:bounds[c + 1], and their positions rise."""

    chromosomes: list[Chromosome]
    bounds: np.ndarray  # int64
    positions: np.ndarray  # int32 by site, from 1
    bases: np.ndarray  # uint8 by site: the reference genome's symbol, in upper case

    def __post_init__(self) -> None:
        check_column("bounds", self.bounds, np.int64, len(self.chromosomes) + 1)
        check_column("positions", self.positions, np.int32, int(self.bounds[-1]))
        check_column("bases", self.bases, np.uint8, len(self.positions))
        for chromosome, sites in self.by_chromosome():
            own = self.positions[sites]
            require((np.diff(own, prepend=np.int32(0)) > 0).all(), "positions must rise from 1")
            fits = chromosome.length is None or own.max(initial=0) <= chromosome.length
            require(fits, "a position lies outside its chromosome")

    @classmethod
    def whole(cls, names: Sequence[str], sequences: Sequence[np.ndarray]) -> "Coordinates":
        """With a site for every base of these chromosomes."""
        lengths = list(map(len, sequences))
        return cls(
            list(map(Chromosome, names, lengths)),
            offsets_of(np.array(lengths)),
            np.concatenate([np.arange(1, length + 1, dtype=np.int32) for length in lengths]),
            np.concatenate(sequences),
        )

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def is_whole(self) -> bool:
        lengths = [chromosome.length for chromosome in self.chromosomes]
        return lengths == np.diff(self.bounds).tolist()

    def by_chromosome(self) -> Iterator[tuple[Chromosome, slice]]:
        bounds = self.bounds.tolist()
        return zip(self.chromosomes, map(slice, bounds, bounds[1:]))

    def chromosome_of(self, site: int) -> Chromosome:
        return self.chromosomes[int(self.bounds.searchsorted(site, "right")) - 1]

    def name_of(self, site: int) -> str:
        """The position; after its chromosome, if there are several."""
        if len(self.chromosomes) == 1:
            return str(self.positions[site])
        return f"{self.chromosome_of(site).name}:{self.positions[site]}"

    def with_sites(self, is_kept: np.ndarray) -> "Coordinates":
        bounds = offsets_of(is_kept)[self.bounds]
        positions, bases = self.positions[is_kept], self.bases[is_kept]
        return replace(self, bounds=bounds, positions=positions, bases=bases)
