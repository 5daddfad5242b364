"""Which fields of a record hold its text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from idtools.formats.records.names import BODY, SHORT_TEXT, folded

_WRAPPERS = ("rendered", "html", "value")  # as in WordPress's `content.rendered`
_CLEAR_LEAD = 2
_STOPS = frozenset(".,?!")


class NotText(Exception):
    """Its argument is the cause."""


def _join(path: str, key: object) -> str:
    return f"{path}.{key}" if path else str(key)


def _children(node: Any) -> Iterable[tuple[Any, Any]]:
    return node.items() if isinstance(node, dict) else enumerate(node)


def _leaves(node: Any, path: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(node, dict | list) or not node:
        yield path, node
        return
    is_strings = isinstance(node, list) and all(isinstance(item, str) for item in node)
    if is_strings and len(node) > 2 and node[-1] in _STOPS and " " not in "".join(node):
        raise NotText(f"{path} is a list of tokens, not text: join them first, as jq can")
    for key, child in _children(node):
        yield from _leaves(child, _join(path, key))


def select(node: Any, wanted: str, path: str = "") -> Iterator[tuple[str, Any]]:
    """All that lies under a dotted path, each value with its own. A list's index is optional."""
    if isinstance(node, list):
        index, _, rest = wanted.partition(".")
        for place, item in enumerate(node):
            if not index.isdecimal():
                yield from select(item, wanted, _join(path, place))
            elif index == str(place):
                own = _join(path, place)
                yield from select(item, rest, own) if rest else _leaves(item, own)
    elif isinstance(node, dict):
        # A key may have dots of its own.
        cuts = [len(wanted), *(place for place, sign in enumerate(wanted) if sign == ".")]
        for cut in cuts:
            name, rest = wanted[:cut], wanted[cut + 1 :]
            keys = [name] if name in node else [key for key in node if folded(key) == folded(name)]
            for key in keys:
                own = _join(path, key)
                yield from select(node[key], rest, own) if rest else _leaves(node[key], own)
            if keys:
                return
    elif node is None:
        yield _join(path, wanted), None


def word_counts(records: Iterable[dict[str, Any]]) -> Counter[tuple[str, ...]]:
    """How many words each field has. The items of a list are one field."""
    counts: Counter[tuple[str, ...]] = Counter()

    def add(node: Any, path: tuple[str, ...]) -> None:
        if isinstance(node, dict | list) and node:
            for key, child in _children(node):
                add(child, path if path and str(key).isdecimal() else (*path, key))
        elif path:
            counts[path] += len(node.split(None, 10_000)) if isinstance(node, str) else 0

    for record in records:
        add(record, ())
    return counts


def obvious_field(records: Sequence[dict[str, Any]], only_bodies: bool = False) -> str | None:
    counts = word_counts(records)

    def name(path: tuple[str, ...]) -> str:
        return folded(path[-2] if len(path) > 1 and path[-1] in _WRAPPERS else path[-1])

    bodies = [path for path in counts if name(path) in BODY]
    if bodies:
        bodies = [path for path in bodies if counts[path]] or bodies
        depth = min(map(len, bodies))
        best, *others = sorted(
            (path for path in bodies if len(path) == depth), key=lambda path: -counts[path]
        )
        is_clear = all(counts[best] >= _CLEAR_LEAD * counts[other] for other in others)
        return ".".join(best) if is_clear else None
    if only_bodies or not counts:
        return None
    longest = max(counts, key=lambda path: (counts[path], name(path) in SHORT_TEXT))
    return ".".join(longest) if name(longest) in SHORT_TEXT else None
