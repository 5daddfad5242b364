"""A model folder to a tagger."""

from pathlib import Path

from safetensors import SafetensorError

from idtools.core.errors import ModelError, first_line, require_neural
from idtools.engine.architectures import architecture_of
from idtools.engine.cpu import CpuTagger
from idtools.engine.placement import Placement
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import WEIGHTS, ModelFolder


def _placed(folder: ModelFolder, placement: Placement) -> Tagger:
    architecture = architecture_of(folder)
    if card := placement.card(architecture.is_heavy):
        from idtools.engine.cuda.loading import load_on_card

        return load_on_card(folder, card, placement.precision or "fp16")
    if placement.precision != "fp32":
        return CpuTagger(folder, "int8", *architecture.without_torch(folder), placement.threads)
    require_neural("tagging in fp32")
    from idtools.engine.reference import reference_back_end

    front_end = architecture.for_torch(folder, None)
    return CpuTagger(folder, "fp32", front_end, reference_back_end(folder), placement.threads)


def load_folder(path: Path, placement: Placement) -> Tagger:
    try:
        return _placed(ModelFolder(path), placement)
    except KeyError as error:
        raise ModelError(f"its manifest lacks the setting {error}", path) from None
    except SafetensorError as error:
        raise ModelError(f"is damaged: {first_line(error)}", path / WEIGHTS) from None
