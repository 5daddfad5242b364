"""An Indonesian sentence as a headline would put it: its first clause, with bare verbs.

Teachers read headlines badly, having seen none. Rewriting a sentence that they read well gives
a headline with labels that hold.
"""

from collections.abc import Sequence
from random import Random

# Each form of the prefix meN-, with the first letter of the root that it may have swallowed.
_PREFIXES = (
    ("meng", "k"), ("meng", ""), ("meny", "s"), ("mem", "p"), ("mem", ""), ("men", "t"),
    ("men", ""), ("me", ""),
)  # fmt: skip
_SHORTEST_ROOT = 4
_SHORTEST_HEADLINE = 4
_LONGEST_OBJECT = 8
_OTHER_VERB_RATE = 0.7
_LEFT_OUT = frozenset("akan telah sudah sedang para sebuah seorang tersebut".split())
_CLAUSE_ENDS = frozenset(",.;")
PREPOSITIONS = frozenset(("di", "ke"))


class Verbs:
    """`merendam` has the root `rendam` if `direndam` is a word too. Other languages have none."""

    def __init__(self, vocabulary: set[str]) -> None:
        self.roots: dict[str, str] = {}
        for word in vocabulary:
            for prefix, swallowed in _PREFIXES if word.startswith("me") else ():
                root = swallowed + word.removeprefix(prefix)
                is_root = len(root) >= _SHORTEST_ROOT and "di" + root in vocabulary
                if word.startswith(prefix) and is_root:
                    self.roots.setdefault(word, root)
        # With -kan, a verb's object is seldom a place.
        self.plain = sorted(root for root in self.roots.values() if not root.endswith("kan"))


def headline(
    words: Sequence[str], in_name: Sequence[bool], verbs: Verbs, random: Random
) -> list[tuple[int, str]]:
    """The words that stay, each with its place and its new form; none if there is no verb.

    `Banjir merendam ratusan rumah di Bekasi, kemarin.` gives `Banjir rendam Bekasi`.
    """
    kept: list[tuple[int, str]] = []
    after_verb = 0  # how many words were kept, up to the last verb
    for place, word in enumerate(words):
        if in_name[place]:
            kept.append((place, word))
        elif word in _CLAUSE_ENDS and after_verb and len(kept) >= _SHORTEST_HEADLINE:
            break
        elif word in verbs.roots:
            kept.append((place, verbs.roots[word]))
            after_verb = len(kept)
        elif (
            word in PREPOSITIONS
            and any(in_name[place + 1 : place + 2])
            and after_verb
            and len(kept) - after_verb <= _LONGEST_OBJECT
            and not any(in_name[earlier] for earlier, _ in kept[after_verb:])
        ):
            del kept[after_verb:]  # the place stands for what is in it
            if verbs.plain and random.random() < _OTHER_VERB_RATE:  # so that rare ones are learnt
                kept[-1] = kept[-1][0], random.choice(verbs.plain)
        elif word not in _LEFT_OUT:
            kept.append((place, word))
    return kept if after_verb else []
