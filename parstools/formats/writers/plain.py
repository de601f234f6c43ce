"""What FASTA and PHYLIP share: they have only names and symbols, and declare nothing."""

from collections import Counter

from parstools.formats.alignments import symbols
from parstools.formats.writers.coding import UNDECLARED_SYMBOLS, Dialect, cell_text, written_kind
from parstools.formats.writers.errors import MixedKinds
from parstools.formats.writers.request import Request
from parstools.formats.writers.rows import Rows
from parstools.model.supermatrix import Supermatrix


def rows_of(request: Request, title: str) -> Rows:
    matrix, literal, note = request.matrix, request.literal, request.note
    kinds = list(dict.fromkeys(map(written_kind, matrix.parts())))
    if len(kinds) > 1:
        first, second = (symbols.KIND_NAMES[kind] for kind in kinds[:2])
        raise MixedKinds(f"{title} cannot hold {first} beside {second}")
    dialect = Dialect(title, UNDECLARED_SYMBOLS, keeps_symbols=literal)
    rows = Rows.of_symbols(matrix, dialect)
    if any(stretch.symbols != stretch.states for stretch in rows.stretches):
        request.lose("state labels")
    if any(len(text) > 1 for text in rows.used_texts):
        note(f"few other programs read a set such as {{01}} in {title}; see --ambiguous")
    if not literal and not _shows_kind(matrix, rows, dialect, kinds[0]):
        note(f"{title} does not say what its symbols are; read this with --type {kinds[0]}")
    return rows


def _shows_kind(matrix: Supermatrix, rows: Rows, dialect: Dialect, kind: str) -> bool:
    """Whether our reader would guess it. Several stretches are judged by their symbols alone."""
    counts = Counter("".join(rows.used_texts))
    if len(rows.stretches) == 1:
        counts.clear()
        cells = zip(matrix.alignment.alphabet.sets, matrix.symbols, matrix.code_counts().tolist())
        for states, symbol, count in cells:
            if count:
                text = cell_text(rows.stretches[0], states, symbol, dialect)
                counts.update(dict.fromkeys(text, count))
    del counts["{"], counts["}"]
    if symbols.guess_kind(counts, matrix.alignment.site_count).kind != kind:
        return False
    guessed = symbols.guess_states(counts) if kind == "discrete" else ""
    return not guessed or {*counts} <= {*guessed, *"-?"}
