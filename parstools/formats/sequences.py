"""The one encoder of sequences: every sequence format feeds its rows to a SequenceBuilder."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from parstools.errors import DataError
from parstools.formats import symbols
from parstools.formats.symbols import SymbolPolicy
from parstools.kernels import runs as kernel
from parstools.model.alignment import MOST_SAMPLES, MOST_SITES, Alignment, offsets_of
from parstools.model.alphabet import Alphabet, Kind
from parstools.model.names import check_names

_BLANKS = b" \t\n\v\f"
_SET = re.compile(rb"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)")
_NOT_PRINTABLE = re.compile(rb"[^!-~]")
_FIRST_SET_CODE = 128
_DOT = ord(".")
_ABSTAINS = np.isin(np.arange(256), list(b"-.?NnXx")).view(np.uint8)
# Rows are held until there are enough to vote on a reference.
_VOTERS, _VOTING_CELLS = 32, 1 << 25
_KIND_NAMES = {"dna": "DNA", "protein": "protein", "discrete": "discrete data"}


class SequenceBuilder:
    """Encodes rows as they arrive, so the text is never held whole.

    A symbol's code is its byte; a set such as {01}, [01] or (0 1) gets a code from 128 up.
    A format that declares its data sets the public attributes before `finish`.
    """

    def __init__(self, policy: SymbolPolicy) -> None:
        self.policy = policy
        self.kind: Kind | None = None
        self.declared_states = ""
        self.site_names: list[str] | None = None
        self.weights: np.ndarray | None = None
        self.ordered: np.ndarray | None = None
        self.names: list[str] = []
        self._lines: list[int] = []
        self._files: list[tuple[str, int]] = []  # each file's name and first sample
        self._set_codes: dict[bytes, int] = {}
        self._first_row = np.empty(0, np.uint8)
        self._held: list[np.ndarray] = []
        self._reference: np.ndarray | None = None
        self._encoded: list[tuple[np.ndarray, np.ndarray]] = []

    def start_file(self, name: str) -> None:
        self._files.append((name, len(self.names)))

    def place(self, sample: int) -> str:
        name = next(name for name, first in reversed(self._files) if first <= sample)
        return f"{name}:{self._lines[sample]}"

    def site_count(self, row: bytes) -> int:
        """How many sites this text holds: blanks are none, and a set is one."""
        return len(_SET.sub(b"?", row).translate(None, _BLANKS))

    def add_rows(self, names: Sequence[str], rows: Sequence[bytes], lines: Sequence[int]) -> None:
        """Add whole rows, which may hold blanks and sets."""
        starts = offsets_of(np.array([len(row) for row in rows]))
        self.add_packed(names, np.frombuffer(bytearray().join(rows), np.uint8), starts, lines)

    def add_packed(
        self, names: Sequence[str], cells: np.ndarray, starts: np.ndarray, lines: Sequence[int]
    ) -> None:
        """Add rows that lie end to end: row i is cells[starts[i]:starts[i + 1]]."""
        first = len(self.names)
        self.names += names
        self._lines += lines
        if len(self.names) > MOST_SAMPLES:
            raise DataError(f"more than {MOST_SAMPLES:,} samples, the limit", self.place(first))
        sizes = np.diff(starts)
        if not kernel.tidy(cells, not self.policy.literal):
            rows = [
                self._plain(row.tobytes(), sample)
                for sample, row in enumerate(np.split(cells, starts[1:-1]), first)
            ]
            cells = np.frombuffer(bytearray().join(rows), np.uint8)
            sizes = np.array([len(row) for row in rows])
        if first == 0:
            self._first_row = cells[: sizes[0]].copy()
        self._check_sizes(sizes, first)
        block = cells.reshape(len(names), -1)
        if self.policy.dots == "match":
            np.copyto(block, self._first_row, where=block == _DOT)
        self._held.append(block)
        if len(self.names) >= _VOTERS or len(self.names) * block.shape[1] >= _VOTING_CELLS:
            self._encode_held()

    def _plain(self, row: bytes, sample: int) -> bytes:
        """The row with one byte for each site."""

        def code_of(found: re.Match[bytes]) -> bytes:
            members = bytes(sorted(set(found[0][1:-1].replace(b",", b""))))
            if len(members) < 2:
                return members or b"?"
            code = self._set_codes.setdefault(members, _FIRST_SET_CODE + len(self._set_codes))
            if code > 255:
                raise DataError("more than 128 different state sets, the limit", self.place(sample))
            return bytes([code])

        row = row.replace(b"\xc2\xa0", b"").removesuffix(b"\x1a").translate(None, _BLANKS)
        if stray := _NOT_PRINTABLE.search(row):
            symbol = row[stray.start() :].decode(errors="replace")[0]
            site = self.site_count(row[: stray.start()]) + 1
            message = f"'{self.names[sample]}' has {symbol!r} at site {site}, which is no symbol"
            raise DataError(f"{message}; replace it, with '?' if unknown", self.place(sample))
        return _SET.sub(code_of, row)

    def _check_sizes(self, sizes: np.ndarray, first: int) -> None:
        expected = len(self._first_row)
        if not expected:
            raise DataError(f"'{self.names[0]}' has no sequence", self.place(0))
        if expected > MOST_SITES:
            raise DataError(f"more than {MOST_SITES:,} sites, the limit", self.place(0))
        if (sizes == expected).all():
            return
        odd = first + int(np.argmax(sizes != expected))
        odd_size, usual, usual_size = sizes[odd - first], 0, expected
        if odd == 1 and first == 0 and Counter(sizes.tolist()).most_common(1)[0][0] == odd_size:
            odd, odd_size, usual, usual_size = 0, expected, 1, odd_size
        raise DataError(
            f"'{self.names[odd]}' has {odd_size} sites, but '{self.names[usual]}' has "
            f"{usual_size}; align the sequences, or check that the file is whole",
            self.place(odd),
        )

    def _encode_held(self) -> np.ndarray:
        if self._reference is None:
            voters = np.concatenate([block[: 2 * _VOTERS] for block in self._held])
            self._reference = kernel.vote(voters, _ABSTAINS)
        self._encoded += [kernel.encode(block, self._reference) for block in self._held]
        self._held = []
        return self._reference

    def finish(self) -> Alignment:
        """Names are distinct within each file; two files may share some."""
        ends = [first for _, first in self._files[1:]] + [len(self.names)]
        for (name, first), end in zip(self._files, ends):
            if first == end:
                raise DataError("holds no sequence", name)
            check_names(self.names[first:end], lambda index: self.place(first + index))  # noqa: B023
        reference = self._encode_held().astype(np.uint16)
        counts, runs = map(np.concatenate, zip(*self._encoded))
        self._encoded = []
        alignment = Alignment(
            self.names,
            Alphabet("discrete", [], []),
            reference,
            offsets_of(counts),
            runs,
            self.site_names,
            self.weights,
            self.ordered,
        )
        alignment.alphabet = self._alphabet(alignment)
        return alignment

    def _alphabet(self, alignment: Alignment) -> Alphabet:
        policy = self.policy
        counts = kernel.tally(alignment.starts, alignment.runs, alignment.reference, 256)
        sets = {code: members.decode() for members, code in self._set_codes.items()}
        spellings = {code: sets.get(code, chr(code)) for code in np.flatnonzero(counts).tolist()}
        if counts[_DOT] and not policy.literal:
            if policy.dots == "match":
                advice = "the first row cannot match itself; use --dots gap"
                raise self._cell_error(alignment, [_DOT], advice)
            if policy.dots is None and _DOT not in self._first_row:
                advice = "use --dots match if that repeats the first row, or --dots gap"
                raise self._cell_error(alignment, [_DOT], advice)
        seen: Counter[str] = Counter()
        for code, spelling in spellings.items():
            seen[spelling[0].upper()] += int(counts[code])
        kind = policy.kind or self.kind or symbols.guess_kind(seen)
        if kind not in symbols.MEANINGS:
            raise DataError(f"--type {kind} needs a table, not sequences", self._files[0][0])
        try:
            return symbols.build_alphabet(spellings, kind, policy, self.declared_states)
        except symbols.StraySymbols as strays:
            advice = (
                f"that is no symbol of {_KIND_NAMES[kind]}: mend it, or use --type or --literal"
            )
            raise self._cell_error(alignment, strays.codes, advice) from None

    def _cell_error(self, alignment: Alignment, codes: list[int], advice: str) -> DataError:
        """An error that names the first cell with one of these codes."""
        marked = np.isin(np.arange(256), codes)
        sample = int(np.argmax(alignment.count_cells(marked) > 0))
        row = alignment.row(sample)
        site = int(np.argmax(marked[row]))
        sets = {code: "{" + members.decode() + "}" for members, code in self._set_codes.items()}
        symbol = sets.get(row[site], chr(row[site]))
        message = f"'{self.names[sample]}' has '{symbol}' at site {site + 1}; {advice}"
        return DataError(message, self.place(sample))
