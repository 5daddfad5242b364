"""Telling a corpus with inline tags from prose."""

import re

_NAME = "(?:PER(?:SON)?|LOC(?:ATION)?|PLACE|GPE|ORG(?:ANI[SZ]ATION)?|ENAMEX)"
_OPENING = rf"<{_NAME}(?:>| TYPE\b)"
_PAIR = re.compile(rf"{_OPENING}[^<\n]*+</{_NAME}>", re.IGNORECASE)
_LONE = re.compile(rf"{_OPENING}|</{_NAME}>")


def has_inline_tags(text: str, is_prose: bool) -> bool:
    """Until it is known to be prose, a lone tag may be a token in a column."""
    return "<" in text and bool((_LONE if is_prose else _PAIR).search(text))
