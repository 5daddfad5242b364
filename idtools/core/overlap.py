"""Telling that two sentences are the same, however they were cased, punctuated or tokenised."""

import re
import unicodedata
from collections.abc import Sequence

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())


def letters_of(text: str) -> str:
    """And its digits, without their case."""
    if text.isascii():  # most are, and this is far quicker
        return text.encode().translate(None, _ASCII_MARKS).lower().decode()
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())


def sentence_key(tokens: Sequence[str]) -> str:
    """A sentence with no letter or digit stands for itself."""
    text = "".join(tokens)
    return letters_of(text) or text
