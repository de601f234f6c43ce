"""Maps of names: a table of old names and new ones."""

from parstools.formats.source import Source
from parstools.formats.tables import sheet


def read(source: Source) -> dict[str, str]:
    """Each old name's new one."""
    table = sheet.read_samples(source)
    return dict(zip(table.column(0), table.column(1)))
