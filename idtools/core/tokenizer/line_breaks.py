"""A line break ends a sentence, such as a headline, unless the line was only wrapped."""

from dataclasses import replace

import numpy as np

from idtools.core.tokenizer.lexicon import NEVER_FIRST, NEVER_LAST
from idtools.core.tokenizer.words import ALPHANUMERIC, LOWER, Words

_SHORTEST_WRAPPED_LINE = 45
_WRAPPED_SHARE = 1 / 3


def unwrap_lines(words: Words) -> Words:
    """The words without the line breaks that fall inside a sentence."""
    line_starts = words.line_starts
    is_single = words.line_breaks[line_starts] == 1
    after = line_starts[is_single]
    if not len(after):
        return words
    before, line_start = after - 1, line_starts[np.flatnonzero(is_single) - 1]
    unfinished = words.begin(before, ALPHANUMERIC + ",")
    is_long = words.ends[before] - words.starts[line_start] >= _SHORTEST_WRAPPED_LINE
    # `a.` starts an item of a list, and in text without capitals any line starts small.
    goes_on = words.begin(after, LOWER) & (words.lengths(after) > 1)
    goes_on &= is_long | ~words.begin(line_start, LOWER)
    goes_on |= words.listed(before, NEVER_LAST) & words.begin(before, LOWER)
    goes_on |= words.listed(after, NEVER_FIRST) | words.begin(before, ",")
    goes_on &= unfinished & words.begin(after, ALPHANUMERIC + '"(')

    # Where many lines are plainly wrapped, so is a long one that ends inside a name.
    owners = words.owners(after)
    is_wrapped = np.bincount(owners, goes_on) >= _WRAPPED_SHARE * np.bincount(owners)
    line_breaks = words.line_breaks.copy()
    line_breaks[after[goes_on | (is_wrapped[owners] & is_long & unfinished)]] = 0
    return replace(words, line_breaks=line_breaks)
