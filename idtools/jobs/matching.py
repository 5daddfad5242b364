"""What id-match does: tag as id-tag would, with lists of names for a model."""

from collections.abc import Iterable, Iterator, Sequence

from idtools.engine.tagger import AnyBlock, Labeller, Prediction
from idtools.formats.gazetteers import NameList
from idtools.jobs.tagging import Settings
from idtools.transfer.matching.gazetteer import Gazetteer, Rules
from idtools.transfer.matching.matcher import Matcher


class ListTagger(Labeller):
    scheme = Matcher.scheme

    def __init__(self, lists: Sequence[NameList], rules: Rules) -> None:
        self._match = Matcher(Gazetteer(lists, rules), rules)

    def tag_blocks(
        self, blocks: Iterable[AnyBlock], confidence: bool = False
    ) -> Iterator[tuple[AnyBlock, Prediction]]:
        return ((block, Prediction(self._match(block), None)) for block in blocks)


class CorpusSettings(Settings):
    """Even records come out as columns, which is what id-train reads."""

    def output_format(self, input_format: str) -> str:
        return self.to or ("conllu" if input_format == "conllu" else "conll")
