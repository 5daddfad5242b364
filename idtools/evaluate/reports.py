"""Scores as a table, as JSON, or as the CoNLL script prints them."""

import json

from idtools.evaluate.scores import Counts, Scores


def _printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)


def table_report(scores: Scores) -> str:
    rows = [(_printable(name), counts) for name, counts in scores.classes.items()]
    rows += [("overall", scores.overall)] if scores.marks_spans else []
    width = max(len("overall"), *(len(name) for name, _ in rows))
    heading = "type" if scores.marks_spans else "tag"
    lines = [f"{heading:{width}}  precision  recall      F1     gold  predicted  correct"]
    lines += [
        f"{name:{width}}  {counts.precision:9.2f}  {counts.recall:6.2f}  {counts.f1:6.2f}  "
        f"{counts.gold:7}  {counts.predicted:9}  {counts.correct:7}"
        for name, counts in rows
    ]
    if not scores.marks_spans:
        lines += [
            "",
            f"accuracy {scores.accuracy:.2f}, macro F1 {scores.macro_f1:.2f}, "
            f"over {scores.tokens} tokens",
        ]
    elif scores.strict_scheme:
        lines += [
            "",
            f"strict: only spans that are well formed in {scores.strict_scheme.upper()} count",
        ]
    lines += [
        f"{name} words: accuracy {share.accuracy:.2f}, over {share.tokens} tokens"
        for name, share in scores.familiarity.items()
        if share.tokens
    ]
    return "\n".join(lines) + "\n"


def _facts(counts: Counts) -> dict[str, float]:
    return {
        "precision": counts.precision,
        "recall": counts.recall,
        "f1": counts.f1,
        **counts._asdict(),
    }


def json_report(scores: Scores, source: str) -> str:
    """One line, so that several files give JSONL."""
    facts: dict[str, object] = {"file": source, "task": "spans" if scores.marks_spans else "tags"}
    if scores.marks_spans:
        facts |= {
            "strict": bool(scores.strict_scheme),
            "scheme": scores.strict_scheme,
            **_facts(scores.overall),
        }
    facts |= {"accuracy": scores.accuracy, "macro_f1": scores.macro_f1, "tokens": scores.tokens}
    for name, share in scores.familiarity.items():
        facts[name] = {"accuracy": share.accuracy, "tokens": share.tokens}
    facts["types" if scores.marks_spans else "tags"] = {
        name: _facts(counts) for name, counts in scores.classes.items()
    }
    return json.dumps(facts) + "\n"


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
            f"{_printable(name):>17}: {rates(counts)}  {counts.predicted}"
            for name, counts in types.items()
        ),
    ]
    return "\n".join(lines) + "\n"
