"""The other ways in which a listed name is written (Alfina et al., 2016 and 2017)."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from idtools.core.relabel import is_organisation, is_person, is_place
from idtools.transfer.matching.folding import bundled_phrases

_REMARK = re.compile(r" *\([^()]*\)$")
_REGION = re.compile(
    r"(?:kabupaten(?: administrasi)?|kab\.?|kota(?:madya| administrasi)?|provinsi|propinsi|prov\.?"
    r"|kecamatan|kec\.?|kelurahan|desa|dki|di|daerah istimewa) +",
    re.IGNORECASE,
)
_LEGAL_FORM = re.compile(
    r"^(?:pt|cv|partai|f\.?c)\.? +|,? +(?:tbk|inc|ltd|corp|a?\.?f\.?c|\(persero\))\.?$", re.I
)
_SHORTEST_PART = 3
_FEWEST_INITIALS, _MOST_INITIALS = 3, 5


@cache
def _titles() -> re.Pattern[str]:
    titles = sorted(bundled_phrases(".titles"), key=len, reverse=True)
    return re.compile(rf"(?:(?:{'|'.join(titles)})(?:\. *| +))+", re.IGNORECASE)


def _of_person(name: str) -> Iterator[str]:
    name = name.partition(",")[0]  # degrees follow
    if titles := _titles().match(name):
        name = name[titles.end() :]
    yield name
    words = name.split()
    parts = [own for own in words if len(own) >= _SHORTEST_PART and own[-1] != "."]
    yield from (part for part in parts if name.islower() or not part.islower())  # not `bin`
    if len(words) > 2:
        yield from (" ".join(words[:2]), " ".join(words[-2:]), f"{words[0]} {words[-1]}")


def _of_place(name: str) -> Iterator[str]:
    for part in map(str.strip, name.split(",")):
        yield part
        if region := _REGION.match(part):
            yield part[region.end() :]


def _of_organisation(name: str) -> Iterator[str]:
    yield _LEGAL_FORM.sub("", _LEGAL_FORM.sub("", name))
    words = name.split()
    initials = "".join(word[0] for word in words if word.istitle() and word.isalpha())
    are_words = all(word.isalpha() and not word.isupper() for word in words)
    if are_words and _FEWEST_INITIALS <= len(initials) <= _MOST_INITIALS:
        yield initials


_RULES: tuple[tuple[Callable[[str], bool], Callable[[str], Iterator[str]]], ...] = (
    (is_person, _of_person),
    (is_place, _of_place),
    (is_organisation, _of_organisation),
)


def without_remarks(names: Iterable[str]) -> list[str]:
    """`Maple (grup musik)` is how an encyclopedia tells two Maples apart."""
    return [_REMARK.sub("", name) if name[-1] == ")" else name for name in names]


def variants(names: Iterable[str], type_: str) -> list[str]:
    rules = [rule for is_of, rule in _RULES if is_of(type_)]
    return list({variant: None for rule in rules for name in names for variant in rule(name)})
