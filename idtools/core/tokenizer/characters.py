"""Text as one ASCII byte for each code point, so that rules need know no other characters."""

import unicodedata
from functools import lru_cache

import numpy as np

from idtools.core.arrays import Array, bounds_of
from idtools.core.encoded import EncodedWords, to_bytes

# Control codes become spaces, which frees them to stand for what ASCII lacks.
OPENING_QUOTE, CLOSING_QUOTE, DASH, ELLIPSIS, SYMBOL, EXTENDER = "\1\2\3\4\5\6"
_STAND_INS = {
    **dict.fromkeys("\u201c\u201e\u00ab", OPENING_QUOTE),
    **dict.fromkeys("\u201d\u00bb", CLOSING_QUOTE),
    **dict.fromkeys("\u2012\u2013\u2014\u2015", DASH),
    **dict.fromkeys("\u2010\u2011", "-"),
    **dict.fromkeys("\u2028\u2029", "\n"),
    **dict.fromkeys("\u00ad\u200c\u200d", EXTENDER),  # the soft hyphen and the joiners
    "\u2018": "`",
    "\u2019": "'",
    "\u2026": ELLIPSIS,
}
_ASCII = bytes(
    ord("\n") if code in b"\n\r\v\f" else code if 32 < code < 127 else ord(" ")
    for code in range(256)
)
_BY_CATEGORY = {
    **dict.fromkeys(("Lu", "Lt"), "Z"),
    **dict.fromkeys(("Ll", "Lm", "Lo", "No"), "z"),
    **dict.fromkeys(("Mn", "Mc", "Me"), EXTENDER),
    **dict.fromkeys(("Zs", "Cc", "Cf", "Cs"), " "),
    "Nd": "0",
}


@lru_cache(1 << 14)
def _stand_in(point: int) -> int:
    if 0x1F3FB <= point <= 0x1F3FF:  # skin tones
        return ord(EXTENDER)
    character = chr(point)
    return ord(
        _STAND_INS.get(character) or _BY_CATEGORY.get(unicodedata.category(character), SYMBOL)
    )


class Characters:
    def __init__(self, text: str) -> None:
        self._text = text
        narrow = text.encode("ascii", "replace")
        self.plain = (narrow.replace(b"\r\n", b" \n") if b"\r" in narrow else narrow).translate(
            _ASCII
        )
        self._wide = self._extra_bytes = np.zeros(0, np.int64)
        if not text.isascii():
            points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
            self._wide = np.flatnonzero(points > 127)
            distinct, which = np.unique(points[self._wide], return_inverse=True)
            plain = np.frombuffer(self.plain, np.uint8).copy()
            plain[self._wide] = np.array(list(map(_stand_in, distinct.tolist())))[which]
            self.plain = plain.tobytes()
            self._extra_bytes = (1 + (distinct > 0x7FF) + (distinct > 0xFFFF))[which]

    def _in_bytes(self, places: Array) -> Array:
        """Of places in ascending order."""
        if not len(self._wide):
            return places
        steps = np.diff(places.searchsorted(self._wide, "right"), prepend=0, append=len(places))
        return places + np.repeat(bounds_of(self._extra_bytes), steps)

    def encode(self, starts: Array, ends: Array) -> EncodedWords:
        starts = self._in_bytes(starts)
        return EncodedWords(to_bytes(self._text), starts, self._in_bytes(ends) - starts)
