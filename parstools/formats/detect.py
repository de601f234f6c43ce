"""Tell a format from the start of its text."""

import re

from parstools.errors import DataError
from parstools.formats.source import Source

SEQUENCE_FORMATS = ("fasta",)
ALIGNMENT_FORMATS = SEQUENCE_FORMATS
TREE_FORMATS = ("newick",)
DISTANCE_FORMATS = ("matrix", "pairs")

_SIGNATURES = {
    "fasta": rb"([;#].*\s*)*>",
    "pairs": rb"id1\tid2\t",
    "newick": rb"(\[[^\]]*\]\s*)*(\(|[^\n;]*;\s*\Z)",
    "matrix": rb"\d+[ \t]*\n|snp-dists",
}


def format_of(source: Source) -> str:
    if source.declared_format:
        return source.declared_format
    head = source.head.lstrip()
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head):
            return name
    raise DataError("the format is not one that parstools reads; see parstools(7)", source.name)
