"""Distance matrices: PHYLIP's, or else tables."""

from parstools.formats.distances import phylip
from parstools.formats.source import Source
from parstools.model.distances import DistanceMatrix


def read(source: Source) -> DistanceMatrix:
    if phylip.COUNT_LINE.match(source.head):
        return phylip.read(source)
    from parstools.formats.distances import matrix_table  # pipes need not load the sniffer

    return matrix_table.read(source)
