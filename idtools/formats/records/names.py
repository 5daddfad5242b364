"""What scrapers call the parts of an article."""

import re
from functools import lru_cache

BODY = frozenset(
    "article articlebody articlecontent articletext artikel berita body bodytext content contents "
    "fullcontent fulltext isi isiartikel isiberita kalimat konten maintext narasi paragraf "
    "paragraph paragraphs sentence story teks teksberita text tweet".split()
)
# The text, in a record that has nothing longer.
SHORT_TEXT = frozenset(
    "abstract deskripsi description headline judul judulberita ringkasan summary title".split()
)
# What leads back to the article, in formats that do not carry the whole record.
LABELS = {
    "id": ("id", "articleid", "docid", "uuid", "guid"),
    "url": ("url", "link", "tautan"),
    "date": ("date", "tanggal", "published", "publishedat", "publishdate", "waktu"),
    "title": ("title", "judul", "headline", "judulberita"),
}
_SEPARATORS = re.compile(r"[\s_-]+")


@lru_cache(1024)
def folded(name: str) -> str:
    """`Body_Text`, `bodyText` and `body text` are one name."""
    return _SEPARATORS.sub("", name).casefold()
