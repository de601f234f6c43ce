"""A NEXUS file as an alignment: its blocks of characters, side by side, with what it assumes."""

import re
from collections.abc import Iterator
from functools import partial

from parstools.errors import DataError, listing
from parstools.formats.alignments import symbols
from parstools.formats.alignments.blocks import Block, JoinedBlocks, site_names_from
from parstools.formats.alignments.declarations import Unhonoured
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.nexus.assumptions import Assumptions
from parstools.formats.nexus.labels import LABEL_COMMANDS, Labels
from parstools.formats.nexus.matrix import Matrix, matrices
from parstools.formats.nexus.sets import CharacterSets, Definition, Scope
from parstools.formats.nexus.text import (
    ASSUMPTION_BLOCKS,
    MATRIX_BLOCKS,
    Command,
    NexusBlock,
    commands,
    in_blocks,
)
from parstools.formats.nexus.vocabulary import full_name
from parstools.formats.source import Source
from parstools.model.names import NameIndex, fold

_ABOUT_CHARACTERS = (*MATRIX_BLOCKS, *ASSUMPTION_BLOCKS)
# Lengths change if one of these is missed.
_VITAL = ("wtset", "exset", "typeset", "ctype", "exclude", "weights", "delete", "eliminate")
_HIDDEN = re.compile(
    rb"(?i)\n[ \t]*+(%s|format|matrix|char(?:state)?labels|options|ancstates|include|restore|"
    rb"undelete|execute|usertype|pset)\s++[^=\s]" % "|".join(_VITAL).encode()
)


def read(source: Source, builder: SequenceBuilder) -> None:
    nexus_blocks = in_blocks(_commands_to_read(source, builder.policy.assumptions))
    found = list(matrices(nexus_blocks))
    if not found:
        raise DataError("holds no MATRIX in a DATA or CHARACTERS block", source.name)
    blocks = [matrix.read(builder) for matrix in found]
    data, links = JoinedBlocks(blocks, builder), _Links(found, source)
    if len(blocks) > 1:
        _report_joining(blocks, data, links.scopes, source)
    charsets = CharacterSets(_read_labels(nexus_blocks, links, blocks, builder))
    has_parentheses = any(
        b"(" in matrix.command.body or "(" in "".join(matrix.format.equates.values())
        for matrix in found
    )
    formats = {scope: matrix.format for scope, matrix in zip(links.scopes, found)}
    taxa = _numbered_taxa(found[0], data)
    assumptions = Assumptions(data, charsets, taxa, formats, has_parentheses)
    charsets.by_data = assumptions.data_set
    for block in nexus_blocks:
        for command in block.commands if block.name in _ABOUT_CHARACTERS else []:
            scope_of = partial(links.scope_of, block, command)
            if builder.policy.assumptions:
                assumptions.obey(command, scope_of)
            elif full_name(command) == "charset":
                definition = Definition.of(command)
                charsets.define(definition, scope_of(definition.linked_title))
    data.add(assumptions.outcome(), assumptions.script)
    charsets.by_data = None  # lets the text and the cells go
    builder.declared.charsets = charsets.named()


def _commands_to_read(source: Source, wants_assumptions: bool) -> Iterator[Command]:
    for command in commands(source):
        if command.block in _ABOUT_CHARACTERS:
            _check_ending(command)
            yield command
        elif command.block == "taxa":
            yield command
        elif command.name in _VITAL and wants_assumptions:
            source.note(
                f"the {command.name.upper()} on line {command.line} is not applied, since it is "
                f"in the block {command.block.upper()}, not in ASSUMPTIONS or PAUP"
            )


def _check_ending(command: Command) -> None:
    """A command that lacks its ';' would hide the next, which may change every length."""
    lists_names = command.name == "matrix" or command.name.endswith("labels")
    if not lists_names and (hidden := _HIDDEN.search(command.body)):
        message = f"{command.name.upper()} has no ';' before {hidden[1].decode().upper()}; add one"
        raise DataError(message, command.place)


class _Links:
    """Which matrix each command is about."""

    def __init__(self, found: list[Matrix], source: Source) -> None:
        self.matrices = found
        self.source = source
        self.scopes: list[Scope] = []
        self._has_guessed = False
        first = 0
        for number, matrix in enumerate(found, 1):
            title = matrix.block.title
            if not title or fold(title) in (fold(scope.title) for scope in self.scopes):
                title = f"{title or 'block'}{number}"
            self.scopes.append(Scope(title, first, matrix.width))
            first += matrix.width

    def scope_of(self, block: NexusBlock, command: Command, title: str = "") -> Scope:
        """That of its own block, or the one that it or its block names, or the last before it."""
        if len(self.scopes) == 1:
            return self.scopes[0]
        pairs = list(zip(self.matrices, self.scopes))
        own = [scope for matrix, scope in pairs if matrix.block is block]
        if own:
            return own[0]
        candidates = pairs
        if title := title or block.link("characters"):
            candidates = [pair for pair in pairs if fold(pair[0].block.title) == fold(title)]
            if not candidates:
                problem = f"no block of characters has the TITLE '{title}'"
                raise Unhonoured(problem, command.place, "mend the link to it")
        earlier = [scope for matrix, scope in candidates if matrix.command.line <= command.line]
        if len(earlier) > 1 and not self._has_guessed:
            self._has_guessed = True
            self.source.note(
                f"{command.name.upper()} on line {command.line} does not say which block it is "
                f"about, so it goes with the last, '{earlier[-1].title}'; to choose, start its "
                "block with LINK CHARACTERS = title;"
            )
        return earlier[-1] if earlier else candidates[0][1]

    def labelled_by(self, block: NexusBlock) -> Scope | None:
        """A block of labels alone describes a matrix of its title, or of its size."""
        begin = block.commands[0]
        if block.find("matrix"):
            return self.scope_of(block, begin)
        sizes = dict(pair for command in block.find("dimensions") for pair in command.settings())
        fitting = [
            (matrix, scope)
            for matrix, scope in zip(self.matrices, self.scopes)
            if sizes.get("nchar", str(scope.width)) == str(scope.width)
        ]
        for matrix, scope in fitting:
            if len(fitting) == 1 or (block.title and fold(block.title) == fold(matrix.block.title)):
                return scope
        if fitting and (scope := self.scope_of(block, begin)) in dict(fitting).values():
            return scope
        self.source.note(f"skipped the block on line {begin.line}, which has no MATRIX")
        return None


def _report_joining(
    blocks: list[Block], data: JoinedBlocks, scopes: list[Scope], source: Source
) -> None:
    heights = [len(block.cells) for block in blocks]
    if sum(heights) == data.height:
        message = "this matrix shares no taxon with those before it; give each a file of its own"
        raise DataError(message, blocks[1].rows.place(0))
    spans = [f"{scope.title} {scope.first + 1}-{scope.sites.stop}" for scope in scopes]
    message = f"joined {len(blocks)} blocks of characters by taxon, as the sites {listing(spans)}"
    if min(heights) < data.height:
        message += f"; of the {data.height} taxa, one block has only {min(heights)}"
    source.note(message)


def _read_labels(
    nexus_blocks: list[NexusBlock], links: _Links, blocks: list[Block], builder: SequenceBuilder
) -> dict[Scope, list[str] | None]:
    """Declare the labels. Returns the names by which each block's commands know its sites."""
    labels = {scope: Labels(scope.width) for scope in links.scopes}
    for block in nexus_blocks:
        if block.name in MATRIX_BLOCKS and (described := links.labelled_by(block)):
            for command in block.find(*LABEL_COMMANDS):
                labels[described].read(command, builder.note)
    joined_names: dict[int, str] = {}
    own_names: dict[Scope, list[str] | None] = {}
    for (scope, own), matrix, coded in zip(labels.items(), links.matrices, blocks):
        names = own.sites or dict(enumerate(matrix.row_labels or []))
        own_names[scope] = site_names_from(names, scope.width)
        joined_names |= {scope.first + site: name for site, name in names.items()}
        for sites, kind, states in coded.partitions if own.states else []:
            order = symbols.order_of_states(kind, states)
            for site in own.states.keys() & sites.tolist():
                labelled = {state: label for state, label in zip(order, own.states[site]) if label}
                builder.declared.state_labels[scope.first + site] = labelled
    builder.declared.site_names = site_names_from(joined_names, links.scopes[-1].sites.stop)
    return own_names


def _numbered_taxa(first: Matrix, data: JoinedBlocks) -> list[str]:
    """Taxa are numbered as TAXLABELS lists them, which need not be the order of the rows."""
    if not first.taxa:
        return data.rows.names
    declared = NameIndex(first.taxa, fold)
    return first.taxa + [name for name in data.rows.names if declared.find(name) < 0]
