"""How a value from a low layer is shown in a notebook, without importing the formats above it."""

from collections.abc import Callable


def _no_html(shown: object) -> None:
    return None


# The package's __init__, which stands above every layer, puts the real writer here.
write_html: Callable[[object], str | None] = _no_html


class ShownInNotebooks:
    """A value that Jupyter shows as tables. Where it has none, Jupyter shows its repr."""

    __slots__ = ()

    def _repr_html_(self) -> str | None:
        return write_html(self)
