"""A model folder to a tagger."""

from collections.abc import Callable
from pathlib import Path

from idtools.core.decoder import Decoder
from idtools.core.errors import ModelError, first_line, quoted, require_neural
from idtools.engine.batching import FrontEnd
from idtools.engine.runtime import Graph
from idtools.engine.tagger import BackEnd, Tagger
from idtools.formats.model_folder import GRAPH, TOKENIZER, ModelFolder

PRECISIONS = ("int8", "fp32")


def _compact(folder: ModelFolder, int8: bool) -> tuple[FrontEnd, BackEnd | None]:
    from idtools.engine.features import Vocabulary
    from idtools.engine.packing import Packing, summed_rows

    vocabulary, dilations = Vocabulary(folder.tensor("keys")), folder.manifest.network["dilations"]
    if not int8:
        return Packing(vocabulary.rows, dilations), None
    return Packing(summed_rows(vocabulary, folder.tensor("table")), dilations), Graph(
        folder.path / GRAPH
    )


def _transformer(folder: ModelFolder, int8: bool) -> tuple[FrontEnd, BackEnd | None]:
    from tokenizers import Tokenizer

    from idtools.engine.subwords import Subwords

    try:
        tokenizer = Tokenizer.from_file(str(folder.path / TOKENIZER))
    except Exception as error:  # tokenizers raises nothing narrower
        raise ModelError(f"is damaged: {first_line(error)}", folder.path / TOKENIZER) from None
    settings = folder.manifest.network
    graph = Graph(folder.path / GRAPH, folder.tensor(settings["table"])) if int8 else None
    return Subwords(tokenizer, settings["window"]), graph


_ARCHITECTURES: dict[str, Callable[[ModelFolder, bool], tuple[FrontEnd, BackEnd | None]]] = {
    "compact": _compact,
    "transformer": _transformer,
}


def load_folder(path: Path, precision: str = "int8", threads: int | None = None) -> Tagger:
    if precision not in PRECISIONS:
        raise ValueError(f"precision must be one of {PRECISIONS}, not {precision!r}")
    folder = ModelFolder(path)
    manifest = folder.manifest
    if manifest.architecture not in _ARCHITECTURES:
        cause = (
            f"has the unknown architecture {quoted(str(manifest.architecture))}: upgrade idtools"
        )
        raise ModelError(cause, path)
    transitions = folder.tensor("crf.transitions")
    if len(transitions) != len(manifest.labels) + 1:
        raise ModelError("its manifest and its weights differ in their number of labels", path)
    try:
        front_end, back_end = _ARCHITECTURES[manifest.architecture](folder, precision == "int8")
    except KeyError as error:
        raise ModelError(f"its manifest lacks the setting {error}", path) from None
    if back_end is None:
        require_neural("tagging in fp32")
        from idtools.engine.reference import reference_back_end

        back_end = reference_back_end(folder)
    decoder = Decoder(manifest.labels, folder.scheme, transitions)
    return Tagger(folder, front_end, back_end, decoder, threads)
