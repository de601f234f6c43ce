"""Tell an input's format from the start of its text."""

from weakref import WeakKeyDictionary

from parstools.errors import DataError
from parstools.formats import signatures
from parstools.formats.source import Source

_formats: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def format_of(source: Source) -> str:
    if source not in _formats:
        _formats[source] = source.declared_format or _from_content(source)
    return _formats[source]


def _from_content(source: Source) -> str:
    if source.is_usher:
        return "usher"
    if source.is_workbook:
        return _kind_of_table(source) or "table"
    if found := signatures.sure_format(source):
        return found
    likely = signatures.likely_format(source)
    # Two numbers on a line are PHYLIP's header; but with a tab, they may head a small matrix.
    if likely and b"\t" not in source.head.lstrip().partition(b"\n")[0]:
        return likely
    found = _kind_of_table(source)
    if found in ("table", None) and likely:
        return likely
    if not found:
        raise DataError("the format is not one that parstools reads; see parstools(7)", source.name)
    return found


def _kind_of_table(source: Source) -> str | None:
    """A table has a row for each sample only if it looks like no list of pairs and no matrix."""
    from parstools.formats.tables import header, sniff

    tops = header.tops_of(source)
    for top in tops:
        if sniff.as_pairs(top, source.name):
            return "pairs"
        if sniff.as_matrix(top):
            return "matrix"
    return "table" if tops and header.has_columns(source, tops[-1]) else None
