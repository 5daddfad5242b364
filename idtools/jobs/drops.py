"""The sentences that a command leaves out, counted by cause."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Drops:
    sentences: int = 0  # all that were read
    causes: Counter[str] = field(default_factory=Counter)

    def report(self) -> str | None:
        causes = ", ".join(f"{count:,} {cause}" for cause, count in (+self.causes).most_common())
        total = f"dropped {self.causes.total():,} of {self.sentences:,} sentences"
        return f"{total}: {causes}" if causes else None
