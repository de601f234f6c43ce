"""A SequenceBuilder that also takes rows as differences, and never makes those dense."""

from collections.abc import Sequence

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.kernels.genomes.rebase import rebase
from parstools.model.alignment import Alignment
from parstools.model.coordinates import Coordinates


class GenomeBuilder(SequenceBuilder):
    coordinates: Coordinates | None = None  # of the first input that has any

    def add_differences(
        self,
        names: Sequence[str],
        lines: Sequence[int],
        bases: np.ndarray,
        starts: np.ndarray,
        runs: np.ndarray,
    ) -> None:
        """Row i is `bases`, overwritten by runs[starts[i]:starts[i + 1]]."""
        if not names:
            return
        self._check_sizes(np.full(len(names), len(bases)), self._add_names(names, lines))
        if self._reference is None and not self._held:
            self._reference = bases
        shared_reference = self._encode_held()
        while self._encoding:
            self._encoded.append(self._encoding.popleft()())
        starts, runs = rebase(starts, runs, bases, shared_reference)
        self._encoded.append((np.diff(starts), runs))

    def finish(self) -> Alignment:
        alignment, reference = super().finish(), self.policy.reference
        if reference is not None and len(reference) != alignment.site_count:
            raise DataError(
                f"the alignment has {alignment.site_count:,} sites, but --reference has "
                f"{len(reference):,}; give the genome that the samples are aligned to",
                self._files[0].name,
            )
        alignment.coordinates = reference or self.coordinates
        return alignment
