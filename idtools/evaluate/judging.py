"""From pairs of columns to scores, refusing those that only measure a difference in names."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from idtools.core.errors import DataError, listed
from idtools.core.relabel import Relabeller, are_related
from idtools.core.schemes import Scheme
from idtools.evaluate.familiarity import Familiarity
from idtools.evaluate.pairing import Pair
from idtools.evaluate.scores import Scores, SpanTally

_ENOUGH_TO_TELL = 5


def _is_renamed(gold: str, predicted: str, scores: Scores, tally: SpanTally) -> bool:
    """Whether two classes, each missing on the other side, look like two names for one."""
    if scores.marks_spans:
        pair = (gold.casefold(), predicted.casefold())
        together = sum(total for (a, b), total in tally.same_extent.items() if (a[0], b[0]) == pair)
        related = are_related(gold, predicted)
    else:
        together = tally.tag_pairs[gold, predicted]
        related = gold.lower() == predicted.lower()
    enough = 1 if related else max(_ENOUGH_TO_TELL, scores.classes[predicted].predicted / 2)
    return together >= enough


def check_names(
    tally: SpanTally,
    marks_spans: bool,
    source: str,
    warn: Callable[[str], None],
    sides: tuple[str, str] = ("the gold has", "the predictions have"),
) -> None:
    scores = tally.span_scores() if marks_spans else tally.tag_scores()
    gold = {name for name, counts in scores.classes.items() if counts.gold}
    predicted = {name for name, counts in scores.classes.items() if counts.predicted}
    only_gold, only_predicted = gold - predicted, predicted - gold
    if not (only_gold and only_predicted):
        return
    cause = f"{sides[0]} {listed(gold)}, but {sides[1]} {listed(predicted)}"
    for theirs in sorted(only_gold):
        for ours in sorted(only_predicted):
            if _is_renamed(theirs, ours, scores, tally):
                raise DataError(f"{cause}: match them with --map {theirs}={ours},...", source)
    strangers = sum(scores.classes[name].predicted for name in only_predicted)
    if not gold & predicted and strangers >= _ENOUGH_TO_TELL:
        raise DataError(f"{cause}: match them with --map OLD=NEW,...", source)
    if scores.marks_spans or strangers > scores.tokens / 20:
        warn(f"{source}: {cause}: if these are other names for the same, use --map")


def judge(
    pairs: Iterable[Pair],
    source: str,
    mapping: Mapping[str, str],
    strict: bool,
    scheme: Scheme | None,
    warn: Callable[[str], None],
    training_words: Iterable[str] | None = None,
) -> Scores:
    """`mapping` renames span types or opaque tags, on both sides."""
    relabeller = Relabeller(mapping)
    tally = SpanTally(relabeller.retype)
    familiarity = None if training_words is None else Familiarity(training_words)
    marks_spans = None
    for pair in pairs:
        marks_spans = pair.marks_spans
        rename = relabeller.respelt if marks_spans else relabeller.opaque_tags
        gold, predicted = rename(pair.gold), rename(pair.predicted)
        tally.add_tags(gold, predicted)
        if marks_spans:
            tally.add_spans(pair.gold, pair.gold_bounds, pair.predicted, pair.predicted_bounds)
        if familiarity:
            familiarity.add(pair.block.tokens, gold, predicted)
    if marks_spans is None:
        raise DataError("has no tokens to score", source)
    check_names(tally, marks_spans, source, warn)
    scores = tally.span_scores(strict, scheme) if marks_spans else tally.tag_scores()
    return replace(scores, familiarity=familiarity.shares if familiarity else {})
