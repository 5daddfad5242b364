"""Tagging some inputs into one output."""

from collections.abc import Callable, Sequence
from pathlib import Path

from idtools.engine.tagger import Labeller
from idtools.formats.records.rejects import SUFFIX, open_rejects
from idtools.formats.sink import is_stream, open_output, wants_colour
from idtools.formats.source import source_name
from idtools.jobs.outcomes import Outcome
from idtools.jobs.tagging import Settings, TaggedOutput

STREAM_REJECTS = "id-tag" + SUFFIX


def tag_into_one(
    files: Sequence[str],
    output: str,
    rejects_path: str | None,
    load: Callable[[], Labeller],
    settings: Settings,
    outcomes: list[Outcome],
) -> None:
    """The first bad file stops it. Each file's outcome is added as it starts."""
    own = None if is_stream(output) or not settings.skips else output + SUFFIX
    is_pretty = settings.to == "pretty"
    with (
        open_output(output, is_styled=is_pretty) as write,
        open_rejects(
            Path(rejects_path or own or STREAM_REJECTS), appends=bool(rejects_path) or not own
        ) as rejects,
    ):
        tagged = TaggedOutput(load(), settings, write, is_pretty and wants_colour(output))
        for path in files:
            outcome = Outcome(source_name(path), output=output)
            outcomes.append(outcome)
            with outcome.watching():
                tagged.add(settings.reader.open(path), outcome.counts, rejects)
            outcome.rejects = str(rejects.path) if outcome.counts.rejected_records else None
        tagged.finish()
