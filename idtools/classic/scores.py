"""A feature tagger's emissions, from numpy's arrays or torch's: `xp` is either module."""

from typing import Any


def linear_scores(xp: Any, table: Any, history: Any, rows: Any, goes_on: Any) -> Any:
    """Feature rows [F, N] to scores [N, K]. `goes_on` is true of all but a sentence's last word.

    `history` is a maximum-entropy model's transitions between labels, and None for a CRF. That
    model divides each word's weights by their sum, which depends on the tag before. Charged to that
    tag's word, the divisor turns it into a CRF with the same probability for every path.
    """
    scores = table[rows].sum(0)
    if history is None:
        return scores
    following = xp.roll(scores, -1, 0)
    peaks = xp.amax(following, 1)[:, None]
    sums = xp.exp(following - peaks) @ xp.exp(history).T
    return scores - goes_on[:, None] * (xp.log(sums) + peaks)
