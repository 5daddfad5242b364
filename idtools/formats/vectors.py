"""Word vectors: fastText's and word2vec's binary files, and their and GloVe's text."""

import struct
from codecs import BOM_UTF8
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from xopen import xopen

from idtools.core.arrays import Array
from idtools.core.errors import DataError, require_extra
from idtools.formats.sink import is_stream
from idtools.formats.source import open_bytes

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FASTTEXT_HEADER = struct.Struct("<8xi24xii24xi")  # its width, kind, buckets and words
_SUPERVISED = 3
_MAX_LINE = 1 << 20
_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619


class Ngrams(NamedTuple):
    """fastText's vectors for the pieces of words, with which it makes one for any word."""

    table: Array
    shortest: int
    longest: int

    def rows(self, word: str) -> list[int]:
        """As fastText hashes them: FNV-1a over signed bytes."""
        letters = [letter.encode(errors="surrogatepass") for letter in f"<{word}>"]
        rows = []
        for start in range(len(letters)):
            hashed = _FNV_OFFSET
            for size, letter in enumerate(letters[start : start + self.longest], 1):
                for byte in letter:
                    hashed = (hashed ^ (byte - 256 * (byte > 127))) * _FNV_PRIME & 0xFFFFFFFF
                if size >= self.shortest and (size > 1 or 0 < start < len(letters) - 1):
                    rows.append(hashed % len(self.table))
        return rows

    def vector(self, word: str) -> Array:
        rows = self.rows(word)
        return self.table[rows].sum(0, np.float32) / max(len(rows), 1)


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    table: Array  # float16
    ngrams: Ngrams | None = None


def vectors_of(model: Any, limit: int | None = None) -> Vectors:
    """From a fastText model's rows, since its builds differ on whether to normalise a vector."""
    words, rows = model.get_words(on_unicode_error="replace"), np.asarray(model.f.getInputMatrix())
    size, words = len(words), words[:limit]
    table, arguments = rows[: len(words)].astype(np.float16), model.f.getArgs()
    if len(rows) == size or not arguments.maxn:
        return Vectors(words, table)
    for place, word in enumerate(words):
        pieces = model.get_subwords(word, on_unicode_error="replace")[1]
        table[place] = rows[pieces].mean(0)
    pieces = rows[size:].astype(np.float16)
    return Vectors(words, table, Ngrams(pieces, arguments.minn, arguments.maxn))


def _read_fasttext(path: Path, header: bytes, limit: int | None) -> Vectors:
    require_extra("neural", ["fasttext"], "a fastText .bin file")
    import fasttext

    fields = _FASTTEXT_HEADER.unpack_from(header.ljust(_FASTTEXT_HEADER.size, b"\0"))
    width, model, buckets, size = fields
    # The library reads on past the end of a short file, and may never stop.
    if not size or model == _SUPERVISED or path.stat().st_size < 4 * width * (2 * size + buckets):
        raise DataError(
            "is truncated, compressed, piped or quantised, or a fastText classifier", path
        )
    return vectors_of(fasttext.load_model(str(path)), limit)


def _is_number(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _numbers_in(line: bytes) -> int:
    """How many end this line, after its word."""
    fields = line.split()[:0:-1]
    return next((at for at, field in enumerate(fields) if not _is_number(field)), len(fields))


def _text_rows(
    lines: Iterator[bytes], width: int, path: Path, first: int
) -> Iterator[tuple[bytes, Array]]:
    """Only ASCII spaces and tabs separate. A few of GloVe's words have spaces in them."""
    for number, line in enumerate(lines, first):
        if not (fields := line.split()):
            continue
        if b"\r" in line.strip():
            raise DataError("its lines end in CR alone: save it with LF", path, number)
        try:
            if len(fields) <= width or (len(fields) > width + 1 and _is_number(fields[-width - 1])):
                raise ValueError
            yield b" ".join(fields[:-width]), np.array(fields[-width:], np.float32)
        except ValueError:
            cause = f"expected a word and {width} numbers, found {_numbers_in(line)}"
            raise DataError(cause, path, number) from None


def _binary_rows(file: IO[bytes], ahead: bytes, width: int) -> Iterator[tuple[bytes, Array]]:
    data, start = ahead, 0
    while True:
        space = data.find(b" ", start)
        if space >= 0 and (end := space + 1 + 4 * width) <= len(data):
            yield data[start:space].lstrip(b"\n"), np.frombuffer(data[space + 1 : end], "<f4")
            start = end
        elif len(data) - start < _MAX_LINE and (more := file.read(_MAX_LINE)):
            data, start = data[start:] + more, 0
        else:
            return


def _header_of(line: bytes) -> list[int] | None:
    """The number of vectors, and their width."""
    fields = line.removeprefix(BOM_UTF8).split()
    return list(map(int, fields)) if len(fields) == 2 and all(map(bytes.isdigit, fields)) else None


def _read_rows(file: IO[bytes], first: bytes, path: Path, limit: int | None) -> Vectors:
    lines, promised = iter(lambda: file.readline(_MAX_LINE), b""), None
    if header := _header_of(first):
        (promised, width), second = header, next(lines, b"")
        # A text row ends in numbers, which raw floats hardly do by chance.
        if _numbers_in(second) >= min(width, 2) or not second.strip():
            rows = _text_rows(chain([second], lines), width, path, 2)
        else:
            rows = _binary_rows(file, second, width)
    else:
        width = _numbers_in(first)
        rows = _text_rows(chain([first.removeprefix(BOM_UTF8)], lines), width, path, 1)
    if not width:
        raise DataError("is no file of vectors: expected a word, then numbers", path, 1)
    words, numbers = [], bytearray()
    with np.errstate(over="ignore"):
        for word, row in islice(rows, limit):
            words.append(word.decode(errors="replace"))  # word2vec cuts long words in mid-letter
            numbers += row.astype(np.float16).tobytes()
    if not words or (len(words) != limit and promised not in (None, len(words))):
        raise DataError(f"has {len(words):,} vectors, where its header says {promised:,}", path)
    return Vectors(words, np.frombuffer(numbers, np.float16).reshape(-1, width))


def check_replaceable(path: Path) -> None:
    """New vectors may take the place of earlier ones only."""
    if is_stream(str(path)):
        raise DataError("vectors go to a file, such as id.vec", path)
    if not path.exists() or not path.stat().st_size:
        return
    with open_bytes(path) as file:
        first = file.readline(_MAX_LINE)
    if not (first.startswith(_FASTTEXT_MAGIC) or _header_of(first)):
        raise DataError("exists and holds no earlier vectors, so it is left alone", path)


def write_vectors(path: Path, vectors: Vectors) -> None:
    """As fastText's text."""
    numbers = " %.5g" * vectors.table.shape[1] + "\n"
    with xopen(path, "wt", encoding="utf-8", threads=0) as file:
        file.write("{} {}\n".format(*vectors.table.shape))
        for word, row in zip(vectors.words, vectors.table, strict=True):
            file.write(word + numbers % tuple(row.tolist()))


def read_vectors(path: Path, limit: int | None = None) -> Vectors:
    """All but a fastText .bin may be compressed, or a pipe. `limit` takes only the first words."""
    with open_bytes(path) as file:
        first = file.readline(_MAX_LINE)
        if first.startswith(_FASTTEXT_MAGIC):
            vectors = _read_fasttext(path, first + file.read(_FASTTEXT_HEADER.size), limit)
        else:
            vectors = _read_rows(file, first, path, limit)
    if len(bad := np.flatnonzero(~np.isfinite(vectors.table).all(1))):
        raise DataError(f"the vector of {vectors.words[bad[0]]!r} is not finite in float16", path)
    return vectors


def read_two_spaces(source_path: Path, target_path: Path, limit: int) -> tuple[Vectors, Vectors]:
    """Only the source keeps its subwords."""
    target = replace(read_vectors(target_path, limit), ngrams=None)
    source = read_vectors(source_path, limit)
    if (own := source.table.shape[1]) != (other := target.table.shape[1]):
        cause = f"its vectors have {own} numbers, but those of {target_path} have {other}"
        raise DataError(cause, source_path)
    return source, target
