"""The form in which names and words are compared."""

import re
import unicodedata
from collections.abc import Sequence

from idtools.core import presets
from idtools.core.tokenizer import Tokenized

_HYPHENS = re.compile(r"(?<=\w)[-_\u2010-\u2013](?=\w)")
_MARKS = re.compile(r"[^\w ]+")


def fold(word: str, keeps_case: bool = False) -> str:
    """`(F.C.)` gives `fc`, and `Al-Azhar` `al azhar`. A word of nothing but marks stays."""
    if not (word.isascii() and word.isalnum()):
        plain = _MARKS.sub("", _HYPHENS.sub(" ", unicodedata.normalize("NFKD", word)))
        word = " ".join(plain.split()) or word
    return word if keeps_case else word.casefold()


def fold_names(names: Sequence[str], keeps_case: bool) -> list[str]:
    """Each one's words, as the tokenizer parts them, with a space between. Some may be empty."""
    keys = list(names) if keeps_case else "\n".join(names).casefold().split("\n")[: len(names)]
    marked = [
        place
        for place, name in enumerate(names)
        if not (name.isascii() and all(map(str.isalnum, name.split(" "))))
    ]
    tokenised = Tokenized([names[place] for place in marked], whole_lines=True)
    folded = {token: fold(token, keeps_case) for token in set(tokenised.tokens)}
    for place, tokens in zip(marked, tokenised.tokens_by_text(), strict=True):
        keys[place] = " ".join(map(folded.__getitem__, tokens)).strip(" .,;:\"'*-")
    return keys


def bundled_phrases(suffix: str) -> list[str]:
    lines = (presets.FOLDER / f"indonesian{suffix}").read_text("utf-8").splitlines()
    return [phrase for line in lines if line[0] != "#" for phrase in line.split(", ")]
