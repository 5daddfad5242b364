"""python-crfsuite on the features of rich.template, built in Python.

template_peer.py train TRAIN MODEL
template_peer.py tag MODEL INPUT OUTPUT PROCESSES
"""

import re
import sys
from functools import cache
from itertools import groupby

import crfsuite_peer

DIGIT = re.compile(r"\d")


@cache
def views(word):
    """Its lower case, shape, first two and last two letters, and the features of it alone."""
    small = word.lower()
    lower = DIGIT.sub("0", small)
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else DIGIT.sub("0", c) for c in word)
    shape, start, end = "".join(kind for kind, _ in groupby(kinds)), small[:2], small[-2:]
    affixes = [f"p{n}={small[:n]}" for n in range(1, 5)] + [
        f"s{n}={small[-n:]}" for n in range(1, 5)
    ]
    own = ["bias", f"w={word}", f"l={lower}", f"c={start}/{end}", f"h={shape}", *affixes]
    return lower, shape, start, end, own


def features(words):
    seen = [views(word) for word in ["<s2>", "<s1>", *words, "</s1>", "</s2>"]]
    return [
        [
            *this[4],
            f"a={far_left[0]}",
            f"b={left[0]}",
            f"d={right[0]}",
            f"e={far_right[0]}",
            f"f={left[0]}/{this[0]}",
            f"g={this[0]}/{right[0]}",
            f"i={left[1]}/{this[1]}",
            f"j={this[1]}/{right[1]}",
            f"k={left[1]}/{this[0]}",
            f"m={this[0]}/{right[1]}",
            f"n={this[0]}/{right[2]}",
            f"o={right[2]}/{right[3]}",
            f"q={left[2]}/{left[3]}",
        ]
        for far_left, left, this, right, far_right in zip(
            *(seen[at:] for at in range(5)), strict=False
        )
    ]


if __name__ == "__main__":
    crfsuite_peer.features = features
    crfsuite_peer.SETTINGS["c2"] = 0.01
    crfsuite_peer.main(*sys.argv[1:])
