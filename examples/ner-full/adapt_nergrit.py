"""Bring NERGrit's labels closer to news-10's guideline, with the help of a model that follows it.

    id-tag -m MODEL --types all nergrit.conll | python adapt_nergrit.py

The model adds the seven types that NERGrit lacks. Its entity replaces the names inside it, as
`Piala Afrika` does `Afrika`. A school becomes an organisation, and a language is no place.
"""

import sys

NAMES = {"PER", "ORG", "LOC"}
NO_PLACE_AFTER = {"bahasa", "berbahasa", "suku"}


def spans_of(tags: list[str]) -> dict[tuple[int, int], str]:
    starts = [index for index, tag in enumerate(tags) if tag[0] not in "IE"]
    extents = zip(starts, [*starts[1:], len(tags)], strict=True)
    return {(start, stop): tags[start][2:] for start, stop in extents if tags[start] != "O"}


for sentence in sys.stdin.read().strip().split("\n\n"):
    words, tags, predicted = map(list, zip(*map(str.split, sentence.split("\n")), strict=True))
    names = spans_of(tags)
    for (start, stop), type_ in names.items():
        if type_ == "LOC" and start and words[start - 1].lower() in NO_PLACE_AFTER:
            tags[start:stop] = ["O"] * (stop - start)
    for (start, stop), type_ in spans_of(predicted).items():
        inside = [kind for (first, last), kind in names.items() if start <= first and last <= stop]
        cuts_name = any(first < edge < last for first, last in names for edge in (start, stop))
        is_other = type_ not in NAMES and (type_ == "EVENT" or (start, stop) not in names)
        is_body = type_ == "ORG" and "LOC" in inside and stop - start > 1
        if (is_other or is_body) and not cuts_name:
            tags[start:stop] = [f"B-{type_}"] + [f"I-{type_}"] * (stop - start - 1)
    print(*map("\t".join, zip(words, tags, strict=True)), "", sep="\n")
