"""Whether a model runs on the CPU or on a card, and in what numbers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from idtools.core.errors import NEURAL_PACKAGES, are_installed, require_neural
from idtools.core.machine import usable_cores

if TYPE_CHECKING:
    from idtools.neural.device import Device

_PRECISIONS = {"cpu": ("int8", "fp32"), "cuda": ("fp16", "fp32"), "auto": ("int8", "fp16", "fp32")}
# About what a core tags with XLM-R base in five seconds, the time allowed for starting a card.
_BYTES_PER_CORE = 1 << 16


@dataclass(frozen=True)
class Placement:
    device: str = "cpu"
    precision: str | None = None  # by default, the fastest there
    threads: int | None = None
    worker: int = 0  # which chooses among several cards
    input_bytes: int | None = None  # where that is known

    def __post_init__(self) -> None:
        if self.device not in _PRECISIONS:
            raise ValueError(f"the device is one of {', '.join(_PRECISIONS)}, not {self.device!r}")
        if self.precision not in (None, *(allowed := _PRECISIONS[self.device])):
            choices = " or ".join(allowed)
            raise ValueError(f"the precision on {self.device} is {choices}, not {self.precision!r}")

    @property
    def unusual_precision(self) -> str | None:
        """None for the device's own, so that naming that makes no output stale."""
        is_usual = self.device != "auto" and self.precision == _PRECISIONS[self.device][0]
        return None if is_usual else self.precision

    def _card_would_pay(self, is_heavy: bool) -> bool:
        least = _BYTES_PER_CORE * (self.threads or usable_cores())
        is_large = self.input_bytes is None or self.input_bytes > least
        return is_heavy and is_large and are_installed(NEURAL_PACKAGES)

    def card(self, is_heavy: bool) -> "Device | None":
        """The card to use, if any. Torch is imported only if there may be one."""
        if self.device == "cpu" or self.precision == "int8":
            return None
        is_demanded = self.device == "cuda" or self.precision == "fp16"
        if not is_demanded and not self._card_would_pay(is_heavy):
            return None
        require_neural("a GPU")
        from idtools.neural.device import find_card, require_card

        return require_card(self.worker) if is_demanded else find_card(self.worker)


USUAL = Placement()
