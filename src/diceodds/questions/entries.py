"""Reading a roster's entries, so that every mistake in it is listed at once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from diceodds.errors import DiceError, counted, did_you_mean, listing, quoted
from diceodds.inputs import text as typed
from diceodds.inputs.text import spelling
from diceodds.inputs.values import read_int

T = TypeVar("T")
_ALSO_SPELT = {"weapons": "weapon", "mode": "modes", "ability": "abilities", "unit": "units"}


def folded(name: str) -> str:
    """A name as it is compared: letter case, spacing and the encoding of accents do not matter."""
    from unicodedata import normalize

    return " ".join(normalize("NFC", typed.unquoted(name)).casefold().split())


class Entry:
    """One named table of a roster. Reading a key notes any mistake, and goes on."""

    def __init__(
        self, section: str, name: str, table: Mapping[str, Any], mistakes: list[str]
    ) -> None:
        self.section, self.name, self._mistakes = section, name, mistakes
        self._values: dict[str, Any] = {}
        self._asked: list[str] = []
        for written, value in table.items():
            key = _ALSO_SPELT.get(spelling(written), spelling(written))
            if key in self._values:
                self.mistake(written, "It is given twice.")
            self._values[key] = value

    def mistake(self, key: str, message: str) -> None:
        self._mistakes.append(f"{self.section} {quoted(self.name)}, key {quoted(key)}: {message}")

    def has(self, key: str) -> bool:
        return key in self._values

    def read(self, key: str, reader: Callable[[Any], T]) -> T | None:
        self._asked.append(key)
        try:
            return reader(self._values[key]) if key in self._values else None
        except DiceError as error:
            self.mistake(key, str(error))
            return None

    def whole(self, key: str, low: int = 0, high: int | None = None) -> int | None:
        return self.read(
            key, lambda value: read_int(value, "It", low, high, like=f"{key} = {max(low, 4)}")
        )

    def flag(self, key: str) -> bool:
        def true_or_false(value: Any) -> bool:
            if not isinstance(value, bool):
                raise DiceError(f"It takes true or false, without quotes, not {quoted(value)}.")
            return value

        return bool(self.read(key, true_or_false))

    def each(self, key: str, reader: Callable[[str], T]) -> list[T]:
        """A list of texts, or just one."""
        found = []
        for item in (
            self.read(key, lambda value: value if isinstance(value, list) else [value]) or []
        ):
            try:
                found.append(reader(text(item)))
            except DiceError as error:
                self.mistake(key, str(error))
        return found

    def unmodelled(self) -> list[str]:
        return [f"{self.name}: {ability}" for ability in self.each("abilities", str)]

    def finish(self) -> None:
        for key in self._values:
            if key not in self._asked:
                near = did_you_mean(key, self._asked) or f" The keys are {listing(self._asked)}."
                self.mistake(key, f"Unknown key.{near}")


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise DiceError(f"It takes text in quotes, not {quoted(value)}.")
    return value


class Document:
    """A roster's sections, with the mistakes found in them so far."""

    def __init__(self, path: Path, sections: Mapping[str, Any], mistakes: list[str]) -> None:
        self.path, self._sections, self.mistakes = path, dict(sections), mistakes
        self._known: list[str] = []

    def entries(self, section: str) -> Iterator[Entry]:
        self._known.append(section)
        seen: set[str] = set()
        for key in [key for key in self._sections if spelling(key) in (section, f"{section}s")]:
            tables = self._sections.pop(key)
            for name, table in tables.items() if isinstance(tables, dict) else [("", None)]:
                if not isinstance(table, dict) or not name.strip():
                    self.mistakes.append(
                        f"{key} {quoted(name)}: Start each entry with its name, as in "
                        f"[{section}.Name]."
                    )
                    continue
                if folded(name) in seen:
                    self.mistakes.append(
                        f"{section} {quoted(name)}: Two entries have this name, and letter "
                        "case is ignored."
                    )
                seen.add(folded(name))
                entry = Entry(section, name, table, self.mistakes)
                yield entry
                entry.finish()

    def finish(self) -> None:
        for key in self._sections:
            near = did_you_mean(key, self._known) or f" This game has {listing(self._known)}."
            self.mistakes.append(f"key {quoted(key)}: Unknown section.{near}")
        self.raise_mistakes()

    def raise_mistakes(self) -> None:
        if self.mistakes:
            lines = [f"{self.path}: {mistake}" for mistake in self.mistakes]
            raise DiceError(
                "\n".join([f"The roster has {counted(len(lines), 'mistake')}.", *lines])
            )


def find(name: str, among: Mapping[str, T], what: str) -> tuple[str, T]:
    for known, found in among.items():
        if folded(known) == folded(name):
            return known, found
    some: Sequence[str] = list(among)[:20]
    near = did_you_mean(name, among) or (
        f" There are {listing(map(quoted, some))}." if some else ""
    )
    raise DiceError(f"There is no {what} called {quoted(name)}.{near}")
