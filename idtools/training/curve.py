"""A run's learning curve, as JSONL and as a picture. No model needs either to load."""

import json
from collections.abc import Iterator, Sequence
from math import ceil, floor, log10
from pathlib import Path
from typing import NamedTuple

FACTS, PICTURE = "curve.jsonl", "curve.svg"
_WIDTH, _PANEL = 640, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 20, 36, 44
_TICKS = 5
_MOST_DOTS = 60


class Curve(NamedTuple):
    losses: Sequence[float]  # for a word, on average over each epoch
    dev_scores: Sequence[float] = ()
    measure: str = ""
    kept: int = 0  # the epoch, from 1


def _ticks(low: float, high: float, least_step: float) -> list[float]:
    """Round numbers that take in both."""
    rough = max((high - low) / _TICKS, least_step)
    power = 10.0 ** floor(log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = floor(low / step)
    return [step * number for number in range(first, max(ceil(high / step), first + 1) + 1)]


def _panel(title: str, values: Sequence[float], kept: int, colour: str) -> Iterator[str]:
    epochs, levels = _ticks(1, len(values), 1), _ticks(min(values), max(values), 1e-4)

    def x(epoch: float) -> float:
        share = (epoch - epochs[0]) / (epochs[-1] - epochs[0])
        return round(_LEFT + share * (_WIDTH - _LEFT - _RIGHT), 1)

    def y(value: float) -> float:
        share = (value - levels[0]) / (levels[-1] - levels[0])
        return round(_PANEL - _BOTTOM - share * (_PANEL - _TOP - _BOTTOM), 1)

    yield f'<text x="{_LEFT}" y="{_TOP - 14}" font-weight="bold">{title}</text>'
    for level in levels:
        yield f'<path d="M{_LEFT} {y(level)}H{_WIDTH - _RIGHT}" stroke="#ddd"/>'
        yield f'<text x="{_LEFT - 8}" y="{y(level) + 4}" text-anchor="end">{level:g}</text>'
    for epoch in epochs:
        yield f'<text x="{x(epoch)}" y="{y(levels[0]) + 18}" text-anchor="middle">{epoch:g}</text>'
    yield f'<text x="{(_WIDTH + _LEFT) / 2}" y="{_PANEL - 8}" text-anchor="middle">epoch</text>'
    points = [(x(epoch), y(value)) for epoch, value in enumerate(values, 1)]
    line = " ".join(f"{across},{down}" for across, down in points)
    yield f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>'
    for across, down in points if len(points) <= _MOST_DOTS else ():
        yield f'<circle cx="{across}" cy="{down}" r="2.5" fill="{colour}"/>'
    for across, down in points[kept - 1 : kept] if kept else ():
        yield f'<circle cx="{across}" cy="{down}" r="6" fill="none" stroke="{colour}"/>'


def _picture(curve: Curve) -> str:
    panels = [_panel("Training loss for a word", curve.losses, curve.kept, "#1f6fb4")]
    if curve.dev_scores:
        best = curve.dev_scores[curve.kept - 1]
        title = f"Dev {curve.measure}: {best:.2f} at epoch {curve.kept}, which is kept"
        panels.append(_panel(title, curve.dev_scores, curve.kept, "#c2540a"))
    height = _PANEL * len(panels)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
            'font-family="sans-serif" font-size="13" role="img"><title>Learning curve</title>',
            '<rect width="100%" height="100%" fill="white"/>',
            *(
                f'<g transform="translate(0 {_PANEL * place})">{"".join(panel)}</g>'
                for place, panel in enumerate(panels)
            ),
            "</svg>\n",
        ]
    )


def write_curve(folder: Path, curve: Curve) -> None:
    lines = []
    for epoch, loss in enumerate(curve.losses, 1):
        facts = {"epoch": epoch, "loss": round(loss, 6)}
        if curve.dev_scores:
            facts[f"dev_{curve.measure.lower()}"] = curve.dev_scores[epoch - 1]
        lines.append(json.dumps(facts | {"kept": epoch == curve.kept}) + "\n")
    (folder / FACTS).write_text("".join(lines), "utf-8")
    (folder / PICTURE).write_text(_picture(curve), "utf-8")
