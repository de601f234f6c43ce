"""A TNT file as an alignment: its xread, with the names and codes that follow."""

import re

import numpy as np

from parstools.errors import DataError
from parstools.formats.alignments import symbols
from parstools.formats.alignments.blocks import JoinedBlocks, site_names_from
from parstools.formats.alignments.rows import wrong_height
from parstools.formats.alignments.sequences import SequenceBuilder
from parstools.formats.source import Source, decode
from parstools.formats.tnt.assumptions import Assumptions, check_harmless
from parstools.formats.tnt.lists import Numbering
from parstools.formats.tnt.search import TntScript
from parstools.formats.tnt.text import Command, commands
from parstools.formats.tnt.xread import DataType, Xread, shows_matrix
from parstools.model.alphabet import MOLECULAR

_CHARACTER_NAMES = re.compile(r"\s*\{\s*([0-9]{1,18})\s+(.*)", re.S)
_ALWAYS_READ = ("nstates", "xread", "cnames", "xgroup")


def read(source: Source, builder: SequenceBuilder) -> None:
    found = list(commands(source))
    xread, later = _the_matrix(found, source.name)
    blocks = xread.blocks(builder)
    data = JoinedBlocks(blocks, builder)
    if data.height != xread.height:
        raise wrong_height(data.height, xread.height, xread.place)
    _read_cnames([command for command in later if command.name == "cnames"], data, builder)
    characters = Numbering("character", data.width, builder.declared.site_names or [])
    gap_is_state = np.repeat(
        [own.gap_is_state and builder.policy.assumptions for own in xread.types],
        [block.cells.shape[1] for block in blocks],
    )
    assumptions = Assumptions(data, characters, gap_is_state)
    for command in later:
        if command.name == "xgroup":
            characters.define_groups(command)
        elif command.name in Assumptions.COMMANDS and builder.policy.assumptions:
            assumptions.obey(command)
    script = TntScript(assumptions.taxa, data.rows.names, source.note)
    for command in found if builder.policy.assumptions else []:
        if command.name not in (*_ALWAYS_READ, *Assumptions.COMMANDS, *TntScript.COMMANDS):
            check_harmless(command)
        if builder.policy.analysis:
            script.obey(command)
    data.add(assumptions.outcome(), script)
    builder.declared.charsets = characters.named_groups()
    builder.declared.synonyms = xread.classified | _by_number(data.rows.names)


def _the_matrix(found: list[Command], file: str) -> tuple[Xread, list[Command]]:
    """The xread, and the commands after it."""
    default, xread, later = DataType(), None, []
    for at, command in enumerate(found):
        if command.name == "nstates":
            default = default.after(command.body, command.place)
        elif command.name == "xread" and not xread:
            xread, later = Xread(command, default), found[at + 1 :]
        elif command.name == "xread" and not shows_matrix(command):
            message = "a second matrix starts here; give each a file of its own"
            raise DataError(message, command.place)
    if not xread:
        raise DataError("holds no xread command", file)
    return xread, later


def _read_cnames(entries: list[Command], data: JoinedBlocks, builder: SequenceBuilder) -> None:
    """An entry is '{', a character's number, its name, and its states' names. '_' is no name."""
    is_molecular = np.zeros(data.width, bool)
    for partition in data.partitions:
        is_molecular[partition.sites] = partition.kind in MOLECULAR
    names: dict[int, str] = {}
    for entry in entries:
        found = _CHARACTER_NAMES.match(decode(entry.body, entry.place))
        if not found or (site := int(found[1])) >= data.width:
            continue
        name, *labels = [word if word.strip("_") else "" for word in found[2].split()] or [""]
        if name:
            names[site] = name
        order = symbols.order_of_states("discrete", None)
        if not is_molecular[site]:
            labelled = {state: label for state, label in zip(order, labels) if label}
            builder.declared.state_labels[site] = labelled
    builder.declared.site_names = site_names_from(names, data.width)


def _by_number(names: list[str]) -> dict[str, str]:
    """TNT saves trees with taxa numbered from 0, unless it is told to name them."""
    if any(map(str.isdigit, names)):
        return {}
    return {str(number): name for number, name in enumerate(names)}
