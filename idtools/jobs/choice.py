"""The models that are to tag: one, or an ensemble, perhaps behind a screen."""

import hashlib
import os
from dataclasses import dataclass, replace

from idtools.core.presets import Unnamed
from idtools.engine.chosen_types import WithChosenTypes, choose_types
from idtools.engine.document_context import WithDocumentContext
from idtools.engine.loading import load_folder
from idtools.engine.placement import Placement
from idtools.engine.tagger import Tagger
from idtools.formats.model_folder import ModelFolder
from idtools.jobs.models import Name, find_model

_USUAL_CONFIDENCE = 0.8


@dataclass(frozen=True)
class Choice:
    names: tuple[Name, ...]
    screen: Name | None = None
    confidence: float | None = None  # under which the screen passes a word on
    types: tuple[str, ...] | None = None  # to show; by default, those that the manifest names

    def __post_init__(self) -> None:
        if self.confidence is not None and not (self.screen and 0 <= self.confidence <= 1):
            raise ValueError("screen_confidence needs a screen, and is from 0 to 1")

    @property
    def _least_confidence(self) -> float:
        return _USUAL_CONFIDENCE if self.confidence is None else self.confidence

    def shown_types(self) -> list[str]:
        """Return the types that the models show, or raise `UnknownType`. It loads no weights."""
        folders = (ModelFolder(find_model(name)) for name in (*self.names, self.screen) if name)
        return sorted(
            {type_ for folder in folders for type_ in choose_types(folder.manifest, self.types)}
        )

    def fingerprint(self) -> str:
        """Differs between any two choices that could tag differently."""
        own = [ModelFolder(find_model(name)).fingerprint for name in self.names]
        if self.screen:
            own += [Choice((self.screen,)).fingerprint(), str(self._least_confidence)]
        if self.types and (types := self.shown_types()) != replace(self, types=None).shown_types():
            own += ["types:", *types]
        return hashlib.sha256(" ".join(own).encode()).hexdigest() if own[1:] else own[0]

    def for_workers(self) -> "Choice":
        """They have another working folder, but find any other model for themselves."""

        def whole(name: Name) -> Name:
            is_folder = os.path.isdir(name) and not isinstance(name, Unnamed)
            return os.path.abspath(name) if is_folder else name

        return replace(
            self, names=tuple(map(whole, self.names)), screen=self.screen and whole(self.screen)
        )

    def _load_one(self, name: Name, placement: Placement) -> Tagger:
        tagger = load_folder(find_model(name), placement)
        manifest = tagger.folder.manifest
        if manifest.uses_document:
            tagger = WithDocumentContext(tagger)
        types = choose_types(manifest, self.types)
        if types != manifest.types or manifest.writes_bio:
            tagger = WithChosenTypes(tagger, types, manifest.writes_bio)
        return tagger

    def load(self, placement: Placement) -> Tagger:
        tagger, *others = members = [self._load_one(name, placement) for name in self.names]
        if others or self.screen:
            from idtools.engine.combined import Ensemble, Screened

            tagger = Ensemble(members) if others else tagger
            if self.screen:
                screen = self._load_one(self.screen, placement)
                tagger = Screened(tagger, screen, self._least_confidence)
        if others or self.screen or self.types:
            tagger.fingerprint = self.fingerprint()
        return tagger
