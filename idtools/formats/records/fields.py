"""Which fields of a record hold its text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from idtools.formats.records.names import BODY, LABELS, SHORT_TEXT, folded

_WRAPPERS = ("rendered", "html", "value")  # as in WordPress's `content.rendered`
_CLEAR_LEAD, _FAR_LONGER, _FEW_WORDS = 2, 4, 6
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


def _name(path: tuple[str, ...]) -> str:
    return folded(path[-2] if len(path) > 1 and path[-1] in _WRAPPERS else path[-1])


def body_fields(records: Sequence[dict[str, Any]]) -> list[str]:
    """The field that plainly holds the articles, at each place where the records have it."""
    counts = word_counts(records)
    bodies = [path for path in counts if _name(path) in BODY]
    bodies = [path for path in bodies if counts[path]] or bodies
    if not bodies:
        return []
    depth = min(map(len, bodies))
    words: Counter[str] = Counter()
    for path in bodies:
        words[_name(path)] += counts[path] if len(path) == depth else 0
    (best, most), *others = words.most_common()
    if any(most < _CLEAR_LEAD * own for _, own in others):
        return []
    # A body's name on a caption or an id is no proof, beside a field that is far longer.
    for path, own in counts.items():
        is_copy = bool(most) and ("html" in _name(path) or "raw" in _name(path))
        is_rival = len(path) <= depth and not is_copy and _name(path) not in LABELS["title"]
        if is_rival and own > max(_FAR_LONGER * most, _FEW_WORDS * len(records)):
            return []
    return [".".join(path) for path in bodies if len(path) == depth and _name(path) == best]


def short_fields(records: Sequence[dict[str, Any]]) -> list[str]:
    """A summary or a title, if the records have no body and nothing longer."""
    counts = word_counts(records)
    if not counts or any(counts[path] for path in counts if _name(path) in BODY):
        return []
    longest = max(counts, key=lambda path: (counts[path], _name(path) in SHORT_TEXT))
    return [".".join(longest)] if _name(longest) in SHORT_TEXT else []
