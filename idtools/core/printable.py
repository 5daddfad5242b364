"""Users' text, made safe to show."""

import re

# Controls, and what would reorder or break the line around it.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def printable(text: str) -> str:
    """With an escape, as JSON has them, for each character that could act on a terminal."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts as a formula does."""
    return "'" + cell if cell.startswith(_FORMULA_STARTS) else cell
