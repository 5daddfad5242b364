"""The findings as one HTML page, which needs no other file."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files

from idtools.core.printable import printable
from idtools.core.spans import Span
from idtools.evaluate.analysis import Mistake
from idtools.evaluate.findings import Findings, counts_grid
from idtools.evaluate.grids import Cell, Grid, shown
from idtools.evaluate.reports import closing_lines

OPENING = "<!doctype html>"
MAX_MISTAKES = 5000  # of each system, so that a browser stays quick
_TYPE_HUES = (210, 30, 140, 290, 0, 175, 60)


def _text(text: str) -> str:
    return escape(printable(text))


def _table(grid: Grid) -> str:
    header, *rows = grid.rows
    is_matrix = list(header[1:]) == [row[0] for row in rows]

    def cell(value: Cell, row: Sequence[Cell], place: int) -> str:
        kind = "none" if not value else "right" if header[place] == row[0] else "wrong"
        return f'<td class="{kind if is_matrix else ""}">{escape(shown(value))}</td>'

    heads = "".join(f'<th scope="col">{escape(shown(name))}</th>' for name in header)
    body = "".join(
        f'<tr><th scope="row">{escape(shown(row[0]))}</th>'
        f"{''.join(cell(value, row, place) for place, value in enumerate(row) if place)}</tr>"
        for row in rows
    )
    return f"<div><table><caption>{_text(grid.title)}</caption><tr>{heads}</tr>{body}</table></div>"


def _sentence(side: str, mistake: Mistake, own: list[Span], types: dict[str, int]) -> str:
    words = list(map(_text, mistake.words))
    for start, stop, type_ in own:
        words[start] = f'<mark class="hue{types[type_] % len(_TYPE_HUES)}">{words[start]}'
        words[stop - 1] += f" <b>{_text(type_)}</b></mark>"
    if not own:  # underline where the other side has one
        [(start, stop, _)] = mistake.gold or mistake.predicted
        words[start] = "<u>" + words[start]
        words[stop - 1] += "</u>"
    return f"<dt>{side}</dt><dd>{' '.join(words)}</dd>"


def _mistake(mistake: Mistake, types: dict[str, int]) -> str:
    own = " ".join(sorted({str(types[span.type]) for span in mistake.gold + mistake.predicted}))
    return (
        f'<li data-kind="{mistake.kind}" data-types="{own}">'
        f"<p><strong>{mistake.kind}</strong> {_text(mistake.source)}:{mistake.line}</p><dl>"
        f"{_sentence('gold', mistake, mistake.gold, types)}"
        f"{_sentence('predicted', mistake, mistake.predicted, types)}</dl></li>\n"
    )


def _choice(name: str, values: Iterable[tuple[object, str]]) -> str:
    options = "".join(f'<option value="{value}">{_text(text)}</option>' for value, text in values)
    menu = f'<select name="{name}"><option value="">all</option>{options}</select>'
    return f"<label>{name.title()} {menu}</label>"


def _section(findings: Findings) -> Iterator[str]:
    scores, analysis = findings.scores, findings.analysis
    assert analysis
    measure, value = (
        ("F1", scores.overall.f1) if scores.marks_spans else ("Accuracy", scores.accuracy)
    )
    yield f'<section><h2>{_text(findings.source)}</h2><p class="headline">{measure} {value:.2f}</p>'
    yield from (f"<p>{_text(line)}</p>" for line in closing_lines(findings))
    overall = {"overall": scores.overall} if scores.marks_spans else {}
    scored = counts_grid(
        "Scores", "type" if scores.marks_spans else "tag", scores.classes | overall
    )
    yield f'<div class="tables">{"".join(map(_table, [scored, *findings.error_grids()]))}</div>'

    mistakes, total = analysis.mistakes[:MAX_MISTAKES], sum(analysis.kinds.values())
    names = sorted({span.type for own in mistakes for span in own.gold + own.predicted})
    types = {name: place for place, name in enumerate(names)}
    cut = f" These are the first of {total:,}; --csv lists all." if total > len(mistakes) else ""
    yield '<h3>Errors in their sentences</h3><form autocomplete="off">'
    yield _choice("kind", ((kind, kind) for kind, count in analysis.kinds.items() if count))
    yield _choice("type", enumerate(names))
    yield f"<span><output>{len(mistakes)}</output> of {len(mistakes)} shown.{cut}</span>"
    yield "</form><ol>\n"
    yield from (_mistake(mistake, types) for mistake in mistakes)
    yield "</ol></section>\n"


def as_page(systems: Sequence[Findings]) -> str:
    style, script = (
        files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js")
    )
    style += "".join(f".hue{place} {{ --hue: {hue}; }}\n" for place, hue in enumerate(_TYPE_HUES))
    digests = [
        base64.b64encode(hashlib.sha256(own.encode()).digest()).decode() for own in (style, script)
    ]
    # Should any text ever get through as markup, it still could not run or fetch.
    policy = (
        f"default-src 'none'; style-src 'sha256-{digests[0]}'; script-src 'sha256-{digests[1]}'"
    )
    return (
        f'{OPENING}\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>id-eval: {_text(', '.join(own.source for own in systems))}</title>\n"
        f"<style>{style}</style></head><body><h1>id-eval</h1>\n"
        f"{''.join(part for own in systems for part in _section(own))}"
        f"<script>{script}</script></body></html>\n"
    )
