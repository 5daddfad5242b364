"""What id-eval does with each predicted file."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from idtools.core.relabel import Relabeller
from idtools.core.schemes import Scheme
from idtools.core.spans import Spans
from idtools.evaluate.analysis import Analysis
from idtools.evaluate.findings import Findings
from idtools.evaluate.judging import judge
from idtools.evaluate.pairing import Pair, Pairing
from idtools.evaluate.resampling import Resampler
from idtools.formats.annotation import read_annotation
from idtools.formats.reader import Reader
from idtools.formats.source import source_name


class Training:
    """What a system has seen. Its labels are read only if they are asked for."""

    def __init__(self, paths: Sequence[str], encoding: str) -> None:
        self._files = {
            source_name(own): list(Reader(encoding=encoding).tables(own)) for own in paths
        }
        self.words = {
            word for own in self._files.values() for table in own for word in table.tokens
        }

    @cached_property
    def entities(self) -> set[str]:
        files = (read_annotation(tables, source, None) for source, tables in self._files.items())
        return {text for own in files for text in own.spans.texts(own.block.tokens)}


@dataclass(frozen=True)
class Scoring:
    reader: Reader
    gold_column: str | None
    tag_column: str | None
    mapping: Mapping[str, str]
    strict: bool
    scheme: Scheme | None
    training: Training | None  # for scores on what it has and lacks
    analyses: bool
    mistakes: float  # how many to keep
    resampler: Resampler | None
    warn: Callable[[str], None]

    def _analysed(
        self, pairs: Iterable[Pair], into: list[Analysis], schemes: Sequence[Scheme] = ()
    ) -> Iterator[Pair]:
        relabeller = Relabeller(self.mapping)
        for pair in pairs:
            if not into:
                training = self.training if self.analyses and pair.marks_spans else None
                into.append(Analysis(self.mistakes, training.entities if training else None))
            sides = []
            for side, (tags, bounds) in enumerate((pair[:2], pair[2:4])):
                if pair.marks_spans:
                    spans = relabeller.retype(Spans.read(tags, bounds))
                    sides.append(spans.well_formed(tags, schemes[side]) if schemes else spans)
                else:
                    sides.append(Spans.of_words(relabeller.opaque_tags(tags), bounds))
            into[0].add(pair.block, sides[0], sides[1], pair.marks_spans)
            yield pair

    def _findings(self, gold: str | None, path: str) -> Findings:
        source, pairing = source_name(path), Pairing(self.gold_column, self.tag_column)
        tables = self.reader.tables(path)
        pairs: Iterable[Pair] = (
            pairing.across(self.reader.tables(gold), tables, source)
            if gold
            else pairing.within(tables)
        )
        analyses: list[Analysis] = []
        looks_closer = self.analyses or self.mistakes or self.resampler
        if looks_closer:  # which spans are well formed is known only with the scheme, at the end
            pairs = list(pairs) if self.strict else self._analysed(pairs, analyses)
        words = self.training.words if self.training else None
        scores = judge(pairs, source, self.mapping, self.strict, self.scheme, self.warn, words)
        if looks_closer and self.strict:
            list(self._analysed(pairs, analyses, scores.strict_schemes))
        return Findings(source, scores, pairing.document_markers, next(iter(analyses), None))

    def __call__(self, files: Sequence[str]) -> list[Findings]:
        """One tagged file, or a gold one and predicted ones."""
        gold = files[0] if files[1:] else None
        first, *_ = systems = [self._findings(gold, path) for path in files[1:] or files]
        for own in systems if self.resampler else ():
            assert self.resampler and own.analysis and first.analysis
            own.interval = self.resampler.interval(own.analysis.by_sentence)
            if own is not first:
                pair = own.analysis.by_sentence, first.analysis.by_sentence
                own.baseline, own.difference = first.source, self.resampler.difference(*pair)
        return systems
