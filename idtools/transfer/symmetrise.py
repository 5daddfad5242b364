"""One set of links from those of the two directions (Koehn et al., 2003)."""

import numpy as np

from idtools.core.links import Links

Link = tuple[int, int]
_AROUND = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def _grown(forward: list[Link], backward: list[Link], is_final: bool) -> list[Link]:
    """Those of both, then those of either that adjoin one and give a word its first link."""
    either, links = {*forward, *backward}, sorted({*forward} & {*backward})
    sources, targets = {a for a, _ in links}, {b for _, b in links}

    def add(link: Link) -> None:
        links.append(link)
        sources.add(link[0])
        targets.add(link[1])

    for a, b in links:  # which grows meanwhile
        for link in ((a + down, b + across) for down, across in _AROUND):
            if link in either and not (link[0] in sources and link[1] in targets):
                add(link)
    for link in [*forward, *backward] * is_final:
        if link[0] not in sources and link[1] not in targets:
            add(link)
    return links


def symmetrise(forward: Links, backward: Links, count: int, method: str) -> Links:
    """Of `count` pairs."""
    if method.startswith("grow"):
        both = zip(forward.by_pair(count), backward.by_pair(count), strict=True)
        grown = (_grown(*own, is_final=method.endswith("final-and")) for own in both)
        return Links.of([(pair, *link) for pair, own in enumerate(grown) for link in own])
    pooled = np.concatenate([forward.triples(), backward.triples()])
    links, votes = np.unique(pooled, axis=0, return_counts=True)
    return Links(*links[votes >= (2 if method == "intersection" else 1)].T)
