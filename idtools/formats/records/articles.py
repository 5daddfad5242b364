"""Records to blocks: their text is found, gathered and tokenised."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, TypeAlias

from idtools.core.arrays import Array, bounds_of
from idtools.core.block import Block
from idtools.core.encoded import EncodedWords
from idtools.core.errors import DataError, listed, quoted
from idtools.core.located import Located, Spaced
from idtools.core.tokenizer import Tokenized
from idtools.formats.records.fields import NotText, body_fields, select, short_fields, word_counts
from idtools.formats.records.names import LABELS, folded
from idtools.formats.records.record import BadRecord, Record, Records, Reject
from idtools.formats.source import CHUNK_BYTES
from idtools.formats.table import Table

_SAMPLE_RECORDS = 100
_LONGEST_LABEL = 500  # CSV repeats it for each entity
_BLOCK_RECORDS = 1 << 12
_LABEL_OF = {name: label for label, names in LABELS.items() for name in names}
_Numbered: TypeAlias = Iterator[tuple[int, Record] | None]


class Articles(Block):
    """Some records, and the sentences of their texts. `fields` names each text."""

    def __init__(
        self,
        source: str,
        is_lines: bool,
        records: list[Record],
        numbers: list[int],
        text_counts: list[int],
        fields: list[str],
        located: Located,
    ) -> None:
        self.source, self.is_lines = source, is_lines
        self.records, self.numbers = records, numbers  # each one's place in its file, from 1
        self.record_bounds = bounds_of(text_counts)
        self.fields, self.located, self.bounds = fields, located, located.bounds
        self.sentence_bounds = located.text_bounds[self.record_bounds]  # of each record

    @property
    def encoded(self) -> EncodedWords:
        return self.located.encoded

    @property
    def document_bounds(self) -> Array:
        return self.bounds[self.sentence_bounds]

    @property
    def tokens(self) -> list[str]:  # type: ignore[override]
        return self.located.tokens

    @staticmethod
    def of_table(table: Table) -> "Articles":
        """Each sentence as a line of text."""
        located = Spaced(table.words, table.bounds)
        lines = table.line_numbers[table.bounds[:-1]].tolist()
        records = [
            Record(line, {"line": line, "text": text})
            for line, text in zip(lines, located.texts, strict=True)
        ]
        size = len(lines)
        return Articles(table.source, True, records, lines, [1] * size, ["text"] * size, located)


def labels_of(record: Record) -> dict[str, str]:
    """Those of its id, URL, date and title that it has."""
    found: dict[str, str] = {}
    for name, value in record.values.items():
        if (label := _LABEL_OF.get(folded(name))) and isinstance(value, str | int | float):
            found.setdefault(label, str(value).strip()[:_LONGEST_LABEL])
    return found


class _Picker:
    """Finds the texts of one file's records."""

    def __init__(self, fields: Sequence[str], source: str) -> None:
        self.fields, self._source = list(fields), source
        self._is_told, self._unseen = bool(fields), dict.fromkeys(fields)
        self._is_short = False
        self._names: set[str] = set()

    def choose(self, records: Sequence[Record], must: bool) -> bool:
        sample = [record.values for record in records]
        self.fields = body_fields(sample)
        if not self.fields and must and records:
            self.fields, self._is_short = short_fields(sample), True
            if not self.fields:
                self._note_names(sample)
                self._fail("no field is plainly the text: name it with --field")
        return bool(self.fields)

    def _note_names(self, sample: list[dict[str, Any]]) -> None:
        if len(self._names) < _SAMPLE_RECORDS:
            self._names.update(".".join(path)[:60] for path in word_counts(sample))

    def _fail(self, cause: str) -> None:
        raise DataError(f"{cause} (its fields: {listed(self._names, 40)})", self._source)

    def texts(self, values: dict[str, Any]) -> dict[str, str]:
        """Each string under the fields, by its path."""
        found: dict[str, Any] = {}
        for field in self.fields:
            value = values.get(field)
            own = [(field, value)] if isinstance(value, str) else list(select(values, field))
            found.update(own)
            if own and self._unseen:
                self._unseen.pop(field, None)
        if self._unseen:
            self._note_names([values])
        elif not self._is_told and (self._is_short or not any(found.values())):
            # Dumps of two scrapers may have been joined.
            found = {k: v for own in body_fields([values]) for k, v in select(values, own)} or found
        return {path: value for path, value in found.items() if isinstance(value, str)}

    def check_seen(self) -> None:
        if self._unseen:
            self._fail(f"no record has the field {quoted(next(iter(self._unseen)))}")


def _size(record: Record) -> int:
    if record.json:
        return len(record.json)
    return sum([len(value) for value in record.values.values() if isinstance(value, str)])


class _Sieve:
    """Numbers the records, and sends the bad ones away or stops at the first."""

    def __init__(self, source: str, reject: Reject | None) -> None:
        self._source, self._reject = source, reject
        self.first_error: DataError | None = None

    def refuse(self, bad: BadRecord) -> None:
        error = DataError(bad.cause, self._source, bad.line)
        if not self._reject:
            raise error
        self.first_error = self.first_error or error
        self._reject(self._source, bad)

    def __call__(self, records: Records) -> _Numbered:
        number = 0
        for item in records:
            number += item is not None
            if isinstance(item, BadRecord):
                self.refuse(item)
            else:
                yield item and (number, item)


def _after_choosing(numbered: _Numbered, picker: _Picker) -> _Numbered:
    """The same records, held back until the first few have shown which field is the text."""
    held: list[tuple[int, Record]] = []
    size = 0
    for item in numbered:
        if item:
            held.append(item)
            size += _size(item[1])
        is_full = len(held) >= _SAMPLE_RECORDS or size > CHUNK_BYTES
        if (is_full or not item) and picker.choose([record for _, record in held], is_full):
            return chain(held, [] if item else [None], numbered)
    picker.choose([record for _, record in held], must=True)
    return iter(held)


def read_articles(
    parsed: Records,
    format_name: str,
    source: str,
    fields: Sequence[str],
    whole_lines: bool,
    reject: Reject | None,
) -> Iterator[Articles]:
    """Blocks of whole records. One without records says that the input pauses."""
    is_lines = format_name == "text"
    picker, sieve = _Picker(["text"] if is_lines else fields, source), _Sieve(source, reject)
    gathered: list[tuple[int, Record, dict[str, str]]] = []
    size = kept = 0

    def block() -> Articles:
        nonlocal gathered, size
        taken, gathered, size = gathered, [], 0
        texts = [found for _, _, found in taken]
        return Articles(
            source,
            is_lines,
            [record for _, record, _ in taken],
            [number for number, _, _ in taken],
            list(map(len, texts)),
            list(chain.from_iterable(texts)),
            Tokenized(list(chain.from_iterable(map(dict.values, texts))), whole_lines),
        )

    for item in sieve(parsed) if picker.fields else _after_choosing(sieve(parsed), picker):
        if not item:
            yield from [block(), block()] if gathered else [block()]
            continue
        number, record = item
        if is_lines:
            texts = {"text": record.values["text"]}
            size += len(texts["text"])
            if not whole_lines and not texts["text"].strip():
                continue
        else:
            try:
                texts = picker.texts(record.values)
            except NotText as error:
                text = record.json or json.dumps(record.values)
                sieve.refuse(BadRecord(record.line, str(error), [text]))
                continue
            if format_name == "csv":  # every row has the same fields
                picker.check_seen()
            size += _size(record)
        gathered.append((number, record, texts))
        kept += 1
        if size >= CHUNK_BYTES or len(gathered) >= _BLOCK_RECORDS:
            yield block()
    if not kept and sieve.first_error:
        raise DataError(f"{sieve.first_error} (and no record is good)")
    if kept and not is_lines:
        picker.check_seen()
    if gathered:
        yield block()
