"""Labels carried through a translation model, behind placeholders that stand for the spans."""

from collections.abc import Sequence
from itertools import islice

from idtools.core.placeholders import PLACEHOLDER, placeholder
from idtools.core.spans import Span
from idtools.core.tokenizer import Tokenized


def protect(tokens: list[str], spans: Sequence[Span]) -> tuple[list[str], list[Span]]:
    """Also gives what each placeholder hides. A word that looks like one is hidden too, untyped."""
    inside = {place for start, stop, _ in spans for place in range(start, stop)}
    mimics = (at for at, own in enumerate(tokens) if at not in inside and PLACEHOLDER.search(own))
    hidden = sorted([*spans, *(Span(at, at + 1, "") for at in mimics)])
    shown, done = [], 0
    for number, (start, stop, _) in enumerate(hidden, 1):
        shown += [*tokens[done:start], placeholder(number)]
        done = stop
    return shown + tokens[done:], hidden


def restore(
    translations: Sequence[str | None], hidden: Sequence[Sequence[tuple[list[str], str]]]
) -> list[tuple[list[str], list[Span]] | None]:
    """`hidden` has the words and the type for each placeholder, which must come back just once."""
    parts = [PLACEHOLDER.split(text or "") for text in translations]
    located = Tokenized([text for own in parts for text in own[::2]], whole_lines=True)
    stretches = iter(located.tokens_by_text())
    restored: list[tuple[list[str], list[Span]] | None] = []
    for text, own, names in zip(translations, parts, hidden, strict=True):
        numbers = list(map(int, own[1::2]))
        tokens, *rest = islice(stretches, len(numbers) + 1)
        if text is None or sorted(numbers) != list(range(1, len(names) + 1)):
            restored.append(None)
            continue
        spans = []
        for number, after in zip(numbers, rest, strict=True):
            words, type_ = names[number - 1]
            spans += [Span(len(tokens), len(tokens) + len(words), type_)] * bool(type_)
            tokens += words + after
        restored.append((tokens, spans))
    return restored
