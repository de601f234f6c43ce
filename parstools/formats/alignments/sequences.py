"""The one encoder of sequences: every sequence format feeds its rows to a SequenceBuilder."""

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments import symbols
from parstools.formats.alignments.declarations import Declarations
from parstools.formats.alignments.symbols import SymbolPolicy
from parstools.kernels import runs as kernel
from parstools.kernels.text.symbols import tidy
from parstools.model.alignment import MOST_SAMPLES, MOST_SITES, Alignment
from parstools.model.alphabet import Alphabet
from parstools.model.analysis import Analysis
from parstools.model.arrays import offsets_of
from parstools.model.names import check_names
from parstools.workers import Workers

Note = Callable[[str], None]
_BLANKS = b" \t\n\v\f"
_SET = re.compile(rb"\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)")
_NOT_PRINTABLE = re.compile(rb"[^!-~]")
_PLAIN = bytes(code for code in range(ord("!"), ord("~") + 1) if code not in b"{[(")
_FIRST_SET_CODE = 128
_DOT = ord(".")
_ABSTAINS = np.isin(np.arange(256), list(b"-.?NnXx")).view(np.uint8)
# Rows are held until there are enough to vote on a reference.
_VOTERS, _VOTING_CELLS = 32, 1 << 25
_BATCH_CELLS = 1 << 20


@dataclass
class _File:
    name: str
    first: int  # its first sample
    first_row: np.ndarray | None = None


class SequenceBuilder:
    """Encodes rows as they arrive, so the text is never held whole.

    A symbol's code is its byte; a set such as {01}, [01] or (0 1) gets a code from 128 up.
    A format that declares its data fills in `declared`, which `start_file` clears.
    """

    def __init__(self, policy: SymbolPolicy, workers: Workers) -> None:
        self.workers = workers
        self.policy = policy
        self.names: list[str] = []
        self._lines: list[int] = []
        self._files: list[_File] = []
        self._agreed = Declarations()
        self._set_codes: dict[bytes, int] = {}
        self._spelled_sets: dict[bytes, bytes] = {}
        self._width = 0
        self._held: list[np.ndarray] = []
        self._reference: np.ndarray | None = None
        self._encoded: list[tuple[np.ndarray, np.ndarray]] = []
        self._encoding: deque[Callable[[], tuple[np.ndarray, np.ndarray]]] = deque()

    def start_file(self, name: str, note: Note = lambda message: None) -> None:
        """`note` tells the user of a guess about this file."""
        if self._files:
            self._end_file()
        self._files.append(_File(name, len(self.names)))
        self.declared = Declarations()
        self.note = note

    def sibling(self, policy: SymbolPolicy, note: Note = lambda message: None) -> "SequenceBuilder":
        """An empty builder for the same file, in which sets have the same codes."""
        other = SequenceBuilder(policy, self.workers)
        other._set_codes = self._set_codes
        other.start_file(self._files[-1].name, note)
        return other

    def _end_file(self) -> None:
        """Names are distinct within each file; two files may share some, and must agree."""
        file = self._files[-1]
        if file.first == len(self.names):
            raise DataError("holds no sequence", file.name)
        check_names(self.names[file.first :], lambda index: self.place(file.first + index))
        if len(self._files) == 1:
            self._agreed = self.declared
        else:
            self._agreed.join(self.declared, self._files[0].name, file.name)

    def place(self, sample: int) -> str:
        name = next(file.name for file in reversed(self._files) if file.first <= sample)
        return f"{name}:{self._lines[sample]}"

    def add_rows(self, names: Sequence[str], rows: Sequence[bytes], lines: Sequence[int]) -> None:
        """Add whole rows, which may hold blanks and sets."""
        step = max(_BATCH_CELLS // (len(rows[0]) + 1), 3)  # three rows show which is the odd one
        for start in range(0, len(rows), step):
            batch = [row.translate(None, _BLANKS) for row in rows[start : start + step]]
            cells = np.frombuffer(bytearray().join(batch), np.uint8)
            starts = offsets_of(np.array([len(row) for row in batch]))
            self.add_packed(names[start : start + step], cells, starts, lines[start : start + step])

    def add_packed(
        self, names: Sequence[str], cells: np.ndarray, starts: np.ndarray, lines: Sequence[int]
    ) -> None:
        """Add rows that lie end to end: row i is cells[starts[i]:starts[i + 1]]."""
        first = self._add_names(names, lines)
        sizes = np.diff(starts)
        if not tidy(cells, not self.policy.literal):
            rows = [
                self.plain(row.tobytes(), self.names[sample], self.place(sample))
                for sample, row in enumerate(np.split(cells, starts[1:-1]), first)
            ]
            cells = np.frombuffer(bytearray().join(rows), np.uint8)
            sizes = np.array([len(row) for row in rows])
        self._check_sizes(sizes, first)
        self._hold(cells.reshape(len(names), -1))

    def add_block(self, names: Sequence[str], codes: np.ndarray, lines: Sequence[int]) -> None:
        """Add rows that `plain` has coded. Their case is kept."""
        self._check_sizes(np.full(len(names), codes.shape[1]), self._add_names(names, lines))
        step = max(_BATCH_CELLS // codes.shape[1], 1)
        for start in range(0, len(codes), step):
            self._hold(codes[start : start + step])

    def _add_names(self, names: Sequence[str], lines: Sequence[int]) -> int:
        first = len(self.names)
        self.names += names
        self._lines += lines
        if len(self.names) > MOST_SAMPLES:
            raise DataError(f"more than {MOST_SAMPLES:,} samples, the limit", self.place(first))
        return first

    def _hold(self, block: np.ndarray) -> None:
        file = self._files[-1]
        if file.first_row is None:
            file.first_row = block[0].copy()
        if self.policy.dots == "match":
            np.copyto(block, file.first_row, where=block == _DOT)
        self._held.append(block)
        voters = sum(map(len, self._held))
        if self._encoded or voters >= _VOTERS or voters * self._width >= _VOTING_CELLS:
            self._encode_held()

    def code_of(self, members: bytes, place: str) -> int:
        """The code of a set, from what stands between its brackets."""
        listed = symbols.expand_ranges(members.translate(None, b",/&" + _BLANKS).decode())
        members = bytes(sorted(set(listed.encode())))
        if len(members) < 2:
            return ord(members or b"?")
        code = self._set_codes.setdefault(members, _FIRST_SET_CODE + len(self._set_codes))
        if code > 255:
            raise DataError("more than 128 different state sets, the limit", place)
        return code

    def plain(self, row: bytes, name: str, place: str) -> bytes:
        """The row with one byte for each site."""

        def coded(found: re.Match[bytes]) -> bytes:
            if found[0] not in self._spelled_sets:
                self._spelled_sets[found[0]] = bytes([self.code_of(found[0][1:-1], place)])
            return self._spelled_sets[found[0]]

        row = row.translate(None, _BLANKS)
        if not row.translate(None, _PLAIN):
            return row
        row = row.replace(b"\xc2\xa0", b"").removesuffix(b"\x1a")  # DOS's end of file
        stray = _NOT_PRINTABLE.search(row)
        before = _SET.sub(coded, row[: stray.start()] if stray else row)
        if unclosed := None if stray else re.search(rb"[{\[(]", before):
            message = f"'{name}' has an unclosed '{unclosed[0].decode()}' at site {unclosed.end()}"
            raise DataError(f"{message}; write a set of states as {{01}}", place)
        if stray:
            symbol = row[stray.start() : stray.start() + 4].decode(errors="replace")[0]
            message = f"'{name}' has {symbol!r} at site {len(before) + 1}, which is no symbol"
            raise DataError(f"{message}; replace it, with '?' if unknown", place)
        return before

    def _check_sizes(self, sizes: np.ndarray, first: int) -> None:
        self._width = expected = self._width or int(sizes[0])
        if not expected:
            raise DataError(f"'{self.names[0]}' has no sequence", self.place(0))
        if expected > MOST_SITES:
            raise DataError(f"more than {MOST_SITES:,} sites, the limit", self.place(0))
        if (sizes == expected).all():
            return
        odd = first + int(np.argmax(sizes != expected))
        odd_size, usual, usual_size = sizes[odd - first], 0, expected
        # If the first row disagrees with most that follow, it is the odd one.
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
        for block in self._held:
            if self._encoded:
                self._encoding.append(self.workers.start(kernel.encode, block, self._reference))
            else:  # a small input starts no thread
                self._encoded.append(kernel.encode(block, self._reference))
        # The other threads are kept two blocks ahead each.
        while len(self._encoding) > 2 * self.workers.threads - 2:
            self._encoded.append(self._encoding.popleft()())
        self._held = []
        return self._reference

    def finish(self) -> Alignment:
        self._end_file()
        reference = self._encode_held().astype(np.uint16)
        self._encoded += [finish() for finish in self._encoding]
        counts, runs = map(np.concatenate, zip(*self._encoded))
        self._encoded, agreed = [], self._agreed
        alignment = Alignment(
            self.names,
            Alphabet("discrete", [()] * 256, []),  # until the symbols have been counted
            reference,
            offsets_of(counts),
            runs,
            site_names=agreed.site_names,
            weights=agreed.weights,
            charsets={} if agreed.charsets is None else agreed.charsets,
            molecular=agreed.molecular,
            synonyms=agreed.synonyms,
            step_matrices=agreed.step_matrices,
            analysis=agreed.analysis or Analysis(),
        )
        alignment.alphabet = self._alphabet(alignment)
        alignment.state_labels = agreed.labels_by_state(len(reference), alignment.alphabet.states)
        if agreed.ordered is not None:
            ordered = agreed.ordered & alignment.can_be_ordered()
            alignment.ordered = ordered if ordered.any() else None
            if (ordered != agreed.ordered).any():
                self.note(symbols.NEVER_ORDERED)
        return alignment

    def _alphabet(self, alignment: Alignment) -> Alphabet:
        agreed = self._agreed
        policy = self.policy._replace(gaps="state") if agreed.gap_is_state else self.policy
        counts = kernel.tally(alignment.starts, alignment.runs, alignment.reference, 256)
        sets = {code: members.decode() for members, code in self._set_codes.items()}
        spellings = {code: sets.get(code, chr(code)) for code in np.flatnonzero(counts).tolist()}
        if counts[_DOT] and not policy.literal and policy.dots != "gap":
            self._check_dots(alignment)
        seen: Counter[str] = Counter()
        for code, spelling in spellings.items():
            for symbol in spelling.upper():
                seen[symbol] += int(counts[code])
        # Where the kinds of data are mixed, --type has been applied to each part.
        kind = (policy.kind if agreed.molecular is None else None) or agreed.kind
        declared = agreed.states if kind == agreed.kind else None
        if not kind:
            kind, rival = symbols.guess_kind(seen, alignment.site_count)
            if rival and not policy.literal:
                taken, other = symbols.KIND_NAMES[kind], symbols.KIND_NAMES[rival]
                self.note(f"read as {taken}, but it could be {other}; if so, use --type {rival}")
            declared = symbols.guess_states(seen) if kind == "discrete" else None
        if kind not in symbols.MEANINGS:
            raise DataError(f"--type {kind} needs a table, not sequences", self._files[0].name)
        try:
            return symbols.build_alphabet(
                spellings,
                kind,
                policy,
                declared or "",
                agreed.labelled_states(),
                agreed.costed_states(),
            )
        except symbols.StraySymbols as strays:
            data = symbols.KIND_NAMES[kind]
            advice = f"that is no symbol of {data}: mend it, or use --type or --literal"
            if agreed.states and declared and kind == "discrete":
                advice = f'the SYMBOLS are "{declared}": mend it, or add it to them'
            elif kind == "discrete" and declared:
                advice = "that is unlike the other states: mend it, or use --type discrete"
            raise self._cell_error(alignment, strays.codes, advice) from None

    def _check_dots(self, alignment: Alignment) -> None:
        if self.policy.dots == "match":
            advice = "the first row cannot match itself; use --dots gap"
            raise self._cell_error(alignment, [_DOT], advice)
        dotted = alignment.count_cells(np.arange(256) == _DOT)
        for file, end in zip(self._files, [file.first for file in self._files[1:]] + [len(dotted)]):
            if not dotted[file.first] and dotted[file.first : end].any():
                advice = "use --dots match if that repeats the first row, or --dots gap"
                raise self._cell_error(alignment, [_DOT], advice, file.first)

    def _cell_error(
        self, alignment: Alignment, codes: list[int], advice: str, first: int = 0
    ) -> DataError:
        """An error that names the first cell with one of these codes, from sample `first` on."""
        marked = np.isin(np.arange(256), codes)
        sample = first + int(np.argmax(alignment.count_cells(marked)[first:] > 0))
        row = alignment.row(sample)
        site = int(np.argmax(marked[row]))
        sets = {code: "{" + members.decode() + "}" for members, code in self._set_codes.items()}
        symbol = sets.get(row[site], chr(row[site]))
        message = f"'{self.names[sample]}' has '{symbol}' at site {site + 1}; {advice}"
        return DataError(message, self.place(sample))
