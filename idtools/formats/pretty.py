"""Tagged sentences for a person to read."""

import zlib

import click
import numpy as np

from idtools.core.arrays import Array
from idtools.core.block import Block
from idtools.core.printable import printable
from idtools.core.relabel import is_organisation, is_person, is_place
from idtools.core.spans import Spans
from idtools.core.tokenizer import Tokenized

_FAMILY_COLOURS = ((is_person, "cyan"), (is_place, "green"), (is_organisation, "yellow"))
_OTHER_COLOURS = ("magenta", "blue", "red", "bright_magenta", "bright_blue", "bright_red")


def _marks(type_: str, is_span: bool, has_colour: bool) -> tuple[str, str]:
    """What goes before its words, and after them."""
    name = printable(type_)
    if not has_colour:
        return ("[", f" {name}]") if is_span else ("", f"/{name}")
    other = _OTHER_COLOURS[zlib.crc32(name.encode()) % len(_OTHER_COLOURS)]
    colour = next((own for is_of, own in _FAMILY_COLOURS if is_of(type_)), other)
    if not is_span:
        return "", click.style(f"/{name}", fg=colour)
    return click.style("[", fg=colour, bold=True, reset=False), click.style(f" {name}]", fg=colour)


def render_pretty(
    block: Block, spans: Spans, are_spans: bool, confidence: Array | None, has_colour: bool
) -> str:
    """A sentence a line: `[Sari PER] pergi`, or for opaque tags `Sari/PROPN pergi/VERB`."""
    if not block.size:
        return ""
    words = np.array(printable("\n".join(block.tokens)).split("\n"), object)
    marks = [_marks(name, are_spans, has_colour) for name in spans.types.names]
    before, after = np.array(marks, object).reshape(-1, 2)[spans.types.ids].T
    if confidence is not None:
        after += np.array([f"({own:.2f})" for own in confidence[spans.starts].tolist()], object)
    words[spans.starts] = before + words[spans.starts]
    words[spans.stops - 1] += after
    gaps = np.full(block.size, " ", object)
    if isinstance(block, Tokenized) and are_spans:
        gaps[~block.spaced()] = ""
    gaps[block.bounds[1:] - 1] = "\n"
    return "".join((words + gaps).tolist())
