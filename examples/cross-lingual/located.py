"""Keep only the places that are used as locations, as idner-news-2k's guideline asks.

    python located.py < tagged.conll

The thesis (section 5.1.3) says that a location usually follows di, ke or dari, and that another
use of a place's name is no entity. The source corpora tag every use. This rule was written from
that guideline, and not tuned on any Indonesian label. It reads and writes the last column.
"""

import sys
from itertools import groupby

PREPOSITIONS = {"di", "ke", "dari"}
REACH = 3  # di kawasan wisata Puncak
LISTING = {",", "dan", "atau", "-"}


def is_located(words: list[str], start: int) -> bool:
    """After a preposition, or further along an address or a list that began after one."""
    before = [word.lower() for word in words[:start]]
    is_listed = bool(before) and before[-1] in LISTING
    return not PREPOSITIONS.isdisjoint(before if is_listed else before[-REACH:])


def main() -> None:
    lines = (line.rstrip("\n") for line in sys.stdin)
    for is_filled, group in groupby(lines, bool):
        rows = [line.split() for line in group if not line.startswith("# ")]
        if is_filled and rows:
            words, is_kept = [row[0] for row in rows], True
            for place, (word, *_, tag) in enumerate(rows):
                if tag == "B-LOC":
                    is_kept = is_located(words, place)
                print(word, tag if is_kept or not tag.endswith("-LOC") else "O", sep="\t")
            print()


if __name__ == "__main__":
    main()
