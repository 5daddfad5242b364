"""Telling a corpus with inline tags from prose."""

import re

from idtools.core.relabel import is_familiar_type

_PAIR = re.compile(r"<(\w+)(?: [^<>\n]*+)?>[^<\n]*+</\1>", re.IGNORECASE)
_LONE = re.compile(r"</?([A-Z]+)(?:>| TYPE\b)")
_ALSO_XML = ("NAME", "NAMA", "PEOPLE")


def has_inline_tags(text: str, is_prose: bool) -> bool:
    """Until it is known to be prose, a lone tag may be a token in a column."""
    names = set(map(str.upper, (_LONE if is_prose else _PAIR).findall(text)))
    return "ENAMEX" in names or any(map(is_familiar_type, names.difference(_ALSO_XML)))
