"""The sniffer's last step: which way a table of samples runs, and whether it holds alleles."""

import re
from dataclasses import replace

import numpy as np

from parstools.errors import DataError
from parstools.formats.source import Source
from parstools.formats.tables import header, sheet, states
from parstools.formats.tables.cells import BLANK_WORDS
from parstools.formats.tables.sheet import Sheet
from parstools.formats.tables.states import MISSING, NUMBER, value_of
from parstools.model.names import NameList

# Headings are matched in lower case, with blanks for underscores and without any "(...)" or "#".
_TYPING_RESULT = (
    r"(cg|wg|r)?st( id)?|sequence type|clonal complex|cc|ct|complex type|(cg|wg)?mlst( st)?|"
    r"scheme|hc\d+|ebg|cgc \d+|"
    r"lincode|perc\.? good targets|missing values in distance columns"
)
_ABOUT_SAMPLE = re.compile(
    rf"{_TYPING_RESULT}|notes?|status|score|uberstrain|barcode|alias(es)?|isolate|strain|name|"
    r"(sample|lab|isolate|strain|patient|tax) ?id|id|age( \w+)?|zip.*|postcode|latitude|"
    r"longitude|(collection |isolation )?(date|year|month|day)|sero(type|var|group)|lineage|"
    r"cluster.*|(avg\.? )?coverage.*|n50|.*genome size|contigs|.*count|pubmed id|"
    r".* (year|month|day)"
)
# The first heading, from chewBBACA and mlst, and from GrapeTree.
_PROFILE_CORNER = re.compile(r"#?file|#(name|strain)", re.IGNORECASE)
_GENE_ANNOTATIONS = {
    *("non-unique gene name", "annotation", "no. isolates", "no. sequences", "qc"),
    *("avg sequences per isolate", "genome fragment", "order within fragment"),
    *("accessory fragment", "accessory order with fragment"),
    *(f"{which} group size nuc" for which in ("min", "max", "avg")),
}
_MLST_CALL = re.compile(r"([^\s()]+)\(([^()]*)\)")  # such as arcC(3)
_MLST_COLUMNS = 3  # the file, the scheme and the ST
_SAMPLED_ROWS = 30
_FEWEST_LOCI = 7  # as in classical MLST
_FEWEST_IN_MATRIX, _FEWEST_IN_BINARY_MATRIX = 3, 6  # smaller tables are symmetric by chance


def read_samples(source: Source) -> tuple[Sheet, bool]:
    """A sheet with a row for each sample, and whether it is of genes that are present or absent."""
    tops = header.tops_of(source)
    if tops and (first := next(filter(_has_mlst_calls, tops), None)):
        return sheet.by_sample(_from_mlst(source, first)), False
    table = sheet.read(source)
    if table.header[0].lower() == "gene":
        return sheet.by_sample(_from_genes(table)), True
    return sheet.by_sample(table), False


def _has_mlst_calls(top: header.Top) -> bool:
    """mlst writes no header, and each locus in each cell; or with --full, all in the last."""
    if top.header[-1] == "ALLELES":
        return True
    calls = list(filter(None, top.header[_MLST_COLUMNS:]))
    return bool(calls) and all(map(_MLST_CALL.fullmatch, calls))


def _from_mlst(source: Source, top: header.Top) -> Sheet:
    grid = sheet.read_grid(source, top)
    rows = [(grid.texts(cells), line) for cells, line in zip(grid.cells, grid.lines.tolist())]
    rows = [(row, line) for row, line in rows if row[0] and row[0] != "FILE"]
    calls = [
        dict(_MLST_CALL.findall(" ".join(row[_MLST_COLUMNS:]).replace(";", " "))) for row, _ in rows
    ]
    if not (loci := next(filter(None, calls), None)):
        raise DataError("mlst has called no allele here", source.name)
    words, cells = NameList(), []
    for (row, line), own in zip(rows, calls):
        if own and own.keys() != loci.keys():
            message = f"'{row[0]}' has other loci than those above; give one scheme at a time"
            raise DataError(message, source.place(line))
        cells.append([words.id_of(word) for word in [row[0], *(own.get(at, "") for at in loci)]])
    lines = np.array([line for _, line in rows])
    table = Sheet(source, ["FILE", *loci], np.array(cells, np.int32), words.names, lines, top.line)
    return replace(table, guesses=top.guesses, skipped=("the scheme", "ST"))


def _from_genes(table: Sheet) -> Sheet:
    """Roary's and Panaroo's tables have a row for each gene. In their CSV, a sample that has the
    gene has its own name for it, and one that lacks it has an empty cell."""
    kept = [at for at, name in enumerate(table.header) if name.lower() not in _GENE_ANNOTATIONS]
    table = table.with_columns(kept).with_guess("took its columns for the samples")
    cells, words = table.cells[:, 1:] % len(table.words), table.words
    if table.skipped:
        cells, words = np.array(list(map(bool, words)), np.int32)[cells], ["0", "1"]
    samples = table.header[1:]
    if not samples:
        raise DataError("the table of genes has no column for a sample", table.name)
    names = np.arange(len(words), len(words) + len(samples), dtype=np.int32)
    return replace(
        table,
        header=["id", *table.column(0)],
        cells=np.column_stack([names, cells.T]),
        words=[*words, *samples],
        lines=np.full(len(samples), table.header_line),
    )


def _plain_heading(heading: str) -> str:
    return re.sub(r"\(.*\)|#", "", heading).replace("_", " ").strip().lower()


def _is_about_sample(heading: str) -> bool:
    """GrapeTree marks such a column with '#'."""
    return heading.startswith("#") or bool(_ABOUT_SAMPLE.fullmatch(_plain_heading(heading)))


def _is_stranger(word: str) -> bool:
    """Whether a word is nothing that a locus could hold, even one damaged by a spreadsheet."""
    try:
        states.allele_state(word)
    except states.NoAllele:
        return not states.THOUSANDS.fullmatch(word)
    return False


def loci_of(table: Sheet) -> list[int]:
    """The columns that are not about the sample, and hold alleles more often than words."""
    rows = table.first_rows(_SAMPLED_ROWS)
    strangers = {word for word in set().union(*(row[1:] for row in rows)) if _is_stranger(word)}

    def is_locus(heading: str, column: tuple[str, ...]) -> bool:
        if _is_about_sample(heading):
            return False
        if strangers.isdisjoint(column):
            return True
        filled = [word for word in column if word not in MISSING]
        return 2 * sum(word in strangers for word in filled) <= len(filled)

    columns = enumerate(zip(table.header, zip(*rows)))
    return [at for at, (heading, column) in columns if at and is_locus(heading, column)]


def holds_alleles(table: Sheet) -> bool:
    """chewBBACA's header settles it. Otherwise some heading or code must suggest alleles, and the
    columns must bear that out."""
    if table.header[0].removeprefix("#") == "FILE":
        return True
    rows = table.first_rows(_SAMPLED_ROWS)
    words = set().union(*(row[1:] for row in rows))
    has_codes = any(map(states.ALLELE_CODE.fullmatch, words))
    if not (has_codes or _has_typing_heading(table) or _has_later_codes(table, words)):
        return False
    loci = loci_of(table)
    cells = [row[at] for row in rows for at in loci]
    is_clean = not any(map(_is_stranger, set(cells)))
    if len(loci) < _FEWEST_LOCI:
        possible_loci = sum(not _is_about_sample(heading) for heading in table.header[1:])
        if not is_clean or 2 * len(loci) <= possible_loci:
            return False
    is_like_presence = set(cells) <= {"0", "1", *MISSING} or 2 * cells.count("0") >= len(cells)
    return has_codes or not is_clean or not is_like_presence


def _has_typing_heading(table: Sheet) -> bool:
    return bool(_PROFILE_CORNER.fullmatch(table.header[0])) or any(
        re.fullmatch(_TYPING_RESULT, _plain_heading(heading)) or heading.endswith(".fasta")
        for heading in table.header
    )


def _has_later_codes(table: Sheet, first_words: set[str]) -> bool:
    if not any(map(str.isdigit, first_words)):
        return False
    codes = set(filter(states.CHEWBBACA_CODE.fullmatch, table.words))
    return bool(codes) and not codes <= {*table.header, *table.column(0)}


def check_traits(table: Sheet, words: list[str]) -> None:
    """Refuse to take for traits what may well be something else. `words` are those of its cells."""
    if _is_symmetric(table):
        pairs = list(zip(table.column(0), table.header[1:]))
        row, column = next((pair for pair in pairs if pair[0] != pair[1]), pairs[0])
        raise DataError(
            f"this looks like a matrix of distances, but the row '{row}' meets the column "
            f"'{column}' on its diagonal; name them alike, or use --type traits",
            table.name,
        )
    _check_not_by_sample(table)
    called = [word for word in map(states.plain, words) if word not in MISSING and word != "-"]
    if len(table.header) <= _FEWEST_LOCI or not called or not all(map(NUMBER.fullmatch, called)):
        return
    values = np.array(list(map(value_of, called)))
    if (values == np.floor(values)).all() and values.min() <= 0 and values.max() > 9:
        raise DataError(
            f"nothing shows whether {values[values <= 0].max():.0f} is a state or a missing allele "
            "in this table of whole numbers; use --type traits or --type alleles",
            table.name,
        )


def _check_not_by_sample(table: Sheet) -> None:
    """Columns that stand for samples hold no traits, even if they make no matrix that is read."""
    names = table.column(0)
    if table.header[0] == "#query":
        problem = "this table from mash has other rows than columns; run mash dist without -t"
    elif len(names) > 1 and {*names} == {*table.header[1:]} and not all(map(str.isdigit, names)):
        problem = "the columns are named like the rows, but hold no distances; write plain numbers"
    else:
        return
    raise DataError(f"{problem}, or use --type traits", table.name)


def _is_symmetric(table: Sheet) -> bool:
    """Whether it is square and all numbers, equal across a constant diagonal or empty on a side."""
    if not _FEWEST_IN_MATRIX <= len(table) == len(table.header) - 1:
        return False
    by_word = [value_of(word) if NUMBER.fullmatch(word) else np.nan for word in table.words]
    values = np.array(by_word)[table.cells[:, 1:]]
    is_blank = np.array([word in BLANK_WORDS for word in table.words])[table.cells[:, 1:]]
    values = np.where(is_blank, values.T, values)
    np.fill_diagonal(values, np.where(is_blank.diagonal(), 0, values.diagonal()))
    is_binary = np.isin(values, (0, 1)).all()
    diagonal = set(values.diagonal().round(6).tolist())
    if is_binary and (len(table) < _FEWEST_IN_BINARY_MATRIX or diagonal != {0} or not values.any()):
        return False
    return diagonal in ({0}, {1}, {100}) and np.allclose(values, values.T)
