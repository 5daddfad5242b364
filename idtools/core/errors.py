"""The failures that a user can mend. Each reads as one line."""

from collections.abc import Callable, Iterable
from importlib.util import find_spec

NEURAL_PACKAGES = ("torch", "transformers", "onnx", "onnxscript")


class IdtoolsError(Exception):
    """A cause, behind the file and line where they are known."""

    def __init__(self, cause: str, source: object = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (source, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause, self.source, self.line = cause, source, line


class DataError(IdtoolsError):
    """Input that cannot be read or used as it is."""


Report = Callable[[DataError], None]  # takes a fault, so that reading can go on


class ModelError(IdtoolsError):
    """A model that cannot be found, loaded or saved."""


class OutputClosed(Exception):
    """Whoever reads the output wants no more, as `head` does. That is no failure."""


def are_installed(packages: Iterable[str]) -> bool:
    return all(map(find_spec, packages))


def require_extra(extra: str, packages: Iterable[str], purpose: str) -> None:
    """Name the extra to install, before an import fails with a traceback."""
    if not are_installed(packages):
        raise IdtoolsError(
            f"{purpose} needs the {extra} extra: run pip install '.[{extra}]' in idtools' checkout"
        )


def require_neural(purpose: str) -> None:
    require_extra("neural", NEURAL_PACKAGES, purpose)


def describe(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def quoted(text: str, limit: int = 40) -> str:
    """A piece of input as it may stand in a message: short, with control characters escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def listed(names: Iterable[str], limit: int = 20) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:limit] + ["..."] * (len(ordered) > limit)) or "none"


def first_line(error: BaseException) -> str:
    """Another library's complaint, cut to fit in ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
