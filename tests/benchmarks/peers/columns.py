"""The reading and writing that every peer needs, done the quick and plain way."""

from pathlib import Path


def read_sentences(path):
    """Each sentence as its lines."""
    text = Path(path).read_text("utf-8")
    return [block.strip("\n").split("\n") for block in text.split("\n\n") if block.strip()]


def words_of(lines):
    return [line.split(" ", 1)[0] for line in lines]


def tags_of(lines):
    return [line.rsplit(" ", 1)[1] for line in lines]


def tagged(lines, tags):
    return "".join(f"{line} {tag}\n" for line, tag in zip(lines, tags, strict=True)) + "\n"
