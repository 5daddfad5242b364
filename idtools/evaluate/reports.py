"""Findings as a table, as JSON, as CSV, or as the CoNLL script prints them."""

import csv
import io
import json
from collections.abc import Iterable

from idtools.core.printable import inert, printable
from idtools.core.spans import Span
from idtools.evaluate.findings import Findings
from idtools.evaluate.grids import as_plain
from idtools.evaluate.scores import Counts, Scores

CSV_COLUMNS = "system kind file line gold gold_type predicted predicted_type sentence".split()


def closing_lines(findings: Findings) -> list[str]:
    scores, lines = findings.scores, []
    if not scores.marks_spans:
        macro = f"macro F1 {scores.macro_f1:.2f}"
        lines.append(f"accuracy {scores.accuracy:.2f}, {macro}, over {scores.tokens} tokens")
    elif scheme := scores.strict_scheme:
        lines.append(f"strict: only spans that are well formed in {scheme.upper()} count")
    lines += [
        f"{name} words: accuracy {share.accuracy:.2f}, over {share.tokens} tokens"
        for name, share in scores.familiarity.items()
        if share.tokens
    ]
    return lines + findings.remarks()


def table_report(findings: Findings, with_errors: bool) -> str:
    scores = findings.scores
    rows = [(printable(name), counts) for name, counts in scores.classes.items()]
    rows += [("overall", scores.overall)] if scores.marks_spans else []
    width = max(len("overall"), *(len(name) for name, _ in rows))
    heading = "type" if scores.marks_spans else "tag"
    lines = [f"{heading:{width}}  precision  recall      F1     gold  predicted  correct"]
    lines += [
        f"{name:{width}}  {counts.precision:9.2f}  {counts.recall:6.2f}  {counts.f1:6.2f}  "
        f"{counts.gold:7}  {counts.predicted:9}  {counts.correct:7}"
        for name, counts in rows
    ]
    if closing := closing_lines(findings):
        lines += ["", *closing]
    return (
        "\n".join(lines) + "\n" + ("\n" + as_plain(findings.error_grids()) if with_errors else "")
    )


def json_report(findings: Findings, with_errors: bool) -> str:
    """One line, so that several files give JSONL."""
    scores = findings.scores
    task = "spans" if scores.marks_spans else "tags"
    facts: dict[str, object] = {"file": findings.source, "task": task}
    if scores.marks_spans:
        facts |= {"strict": bool(scores.strict_scheme), "scheme": scores.strict_scheme}
        facts |= scores.overall.facts()
    facts |= {"accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "tokens": scores.tokens}
    for name, share in scores.familiarity.items():
        facts[name] = {"accuracy": share.accuracy, "tokens": share.tokens}
    facts["types" if scores.marks_spans else "tags"] = {
        name: counts.facts() for name, counts in scores.classes.items()
    }
    return json.dumps(facts | findings.facts(with_errors)) + "\n"


def csv_report(systems: Iterable[Findings]) -> str:
    """A row for each error."""

    def described(words: list[str], spans: list[Span]) -> tuple[str, str]:
        texts = (" ".join(words[start:stop]) for start, stop, _ in spans)
        return " | ".join(texts), " | ".join(span.type for span in spans)

    sheet = io.StringIO()
    rows = csv.writer(sheet, lineterminator="\n")
    rows.writerow(CSV_COLUMNS)
    for system in systems:
        assert system.analysis
        for kind, source, line, words, gold, predicted in system.analysis.mistakes:
            sides = (*described(words, gold), *described(words, predicted))
            cells = (system.source, kind, source, str(line), *sides, " ".join(words))
            rows.writerow(inert(printable(cell)) for cell in cells)
    return sheet.getvalue()


def conlleval_report(scores: Scores, document_markers: int) -> str:
    """The script counts each `-DOCSTART-` as a correct token, and finds no phrases in POS tags."""

    def rates(counts: Counts) -> str:
        return (
            f"precision: {counts.precision:6.2f}%; recall: {counts.recall:6.2f}%; "
            f"FB1: {counts.f1:6.2f}"
        )

    types, overall = (scores.classes, scores.overall) if scores.marks_spans else ({}, Counts())
    tokens, equal = scores.tokens + document_markers, scores.equal_tags + document_markers
    lines = [
        f"processed {tokens} tokens with {overall.gold} phrases; "
        f"found: {overall.predicted} phrases; correct: {overall.correct}.",
        f"accuracy: {100 * equal / tokens:6.2f}%; {rates(overall)}",
        *(
            f"{printable(name):>17}: {rates(counts)}  {counts.predicted}"
            for name, counts in types.items()
        ),
    ]
    return "\n".join(lines) + "\n"
