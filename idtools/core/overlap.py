"""Telling that two sentences are the same, however they were cased, punctuated or tokenised."""

import re
import unicodedata
from collections.abc import Sequence

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def letters_of(text: str) -> str:
    """And its digits, without their case."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())


def sentence_key(tokens: Sequence[str]) -> str:
    """A sentence with no letter or digit stands for itself."""
    text = "".join(tokens)
    return letters_of(text) or text
