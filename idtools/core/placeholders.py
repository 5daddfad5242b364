"""Stand-ins for names, which a translation model carries across unchanged: X1, X2 and so on."""

import re

PLACEHOLDER = re.compile(r"\bX([1-9][0-9]{0,6})\b")


def placeholder(number: int) -> str:
    return f"X{number}"
