"""Telling that two sentences are the same, however they were cased, punctuated or tokenised."""

import re
import unicodedata
from collections.abc import Sequence

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def sentence_key(tokens: Sequence[str]) -> str:
    """A sentence's letters and digits. One that has none stands for itself."""
    text = unicodedata.normalize("NFKC", "".join(tokens)).casefold()
    return _NOT_ALPHANUMERIC.sub("", text) or text
