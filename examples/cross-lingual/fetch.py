"""Fetch one file of the corpus folder from its home.

    python fetch.py DATA source/conll2003-en/eng.train.gz

Each corpus has its own terms, and most are for research only: read them at its home.
"""

import gzip
import io
import os
import re
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path
from urllib.request import urlopen

from idtools.formats.sink import whole_file


def github(repository: str) -> str:
    return f"https://github.com/{repository}/archive/HEAD.tar.gz"


FREEDICT = "https://download.freedict.org/dictionaries/{0}/2025.11.23/freedict-{0}-2025.11.23"
# A file's name here, without .gz; its home; and if that is an archive, the end of its name there.
HOMES = [
    (r"ner/idner-news-2k/(.*)", github("khairunnisaor/idner-news-2k"), "/{0}"),
    (r"source/conll2003-en/(.*)", github("glample/tagger"), "/{0}"),
    (r"source/conll2002/(.*)", github("teropa/nlp"), "/{0}"),
    (r"source/germeval2014/(.*)", github("MaviccPRP/ger_ner_evals"), "/{0}"),
    (
        r"parallel/bppt-(\w+)\.(\w+)",
        github("prasastoadi/parallel-corpora-en-id"),
        r"PANL-BPPT-{0}-{1}-\d+Kw\.txt",
    ),
    (r"parallel/news-(\w+)\.(\w+)", github("gunnxx/indonesian-mt-data"), r"/news/{0}\.{1}"),
    (
        r"parallel/(ausaid|bbc|odb|smeru)\.(\w+)",
        github("desmond86/Indonesian-English-Bilingual-Corpus"),
        r"/{0}-\d+\.{1}",
    ),
    (r"news/indosum/(.*)", github("CalDev-id/INDOSUM2"), "/{0}"),
    (r"dictionaries/muse\.(.*)", "https://dl.fbaipublicfiles.com/arrival/dictionaries/{0}", None),
    (r"dictionaries/freedict-(\w+-\w+)\.(.*)", FREEDICT + ".dictd.tar.xz", r"{0}\.{1}"),
]


def download(address: str, folder: Path) -> Path:
    """Once, since many files share an archive. MIRROR stands in for `https:/`."""
    path = folder / re.sub(r"\W+", "-", address)
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        address = address.replace("https:/", os.environ.get("MIRROR", "https:/"))
        with urlopen(address, timeout=60) as home, whole_file(path) as partial:
            partial.write_bytes(home.read())
    return path


def members(archive: tarfile.TarFile, pattern: str) -> Iterator[bytes]:
    """Those whose names end so, in archives within it too. Nothing is unpacked to disk."""
    for member in archive:
        if member.isfile() and (file := archive.extractfile(member)):
            if re.search(pattern + "$", member.name, re.IGNORECASE):
                yield file.read()
            elif member.name.endswith(".tgz"):
                with tarfile.open(fileobj=io.BytesIO(file.read())) as inner:
                    yield from members(inner, pattern)


def contents(data: Path, name: str) -> bytes:
    for pattern, home, inside in HOMES:
        if found := re.fullmatch(pattern, name.removesuffix(".gz")):
            path = download(home.format(*found.groups()), data / ".downloads")
            if not inside:
                return path.read_bytes()
            with tarfile.open(path) as archive:
                for content in members(archive, inside.format(*map(re.escape, found.groups()))):
                    return content
            raise OSError(f"{home.format(*found.groups())} no longer has it")
    raise OSError("no home is known")


def fetch(data: Path, name: str) -> None:
    if name.endswith(".index"):
        fetch(data, name.removesuffix(".index") + ".dict.dz")
    content, path = contents(data, name), data / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as partial:
        partial.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


if __name__ == "__main__":
    try:
        fetch(Path(sys.argv[1]), sys.argv[2])
    except (OSError, tarfile.TarError) as error:
        sys.exit(f"cannot fetch {sys.argv[2]}: {error}")
