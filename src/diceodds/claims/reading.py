"""Claims files, in TOML or as a spreadsheet's CSV."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from diceodds.errors import DiceError, did_you_mean, listing, quoted
from diceodds.inputs import files
from diceodds.inputs.text import spelling

NEEDED = ("run", "get", "printed")
KEYS = ("name", *NEEDED, "source", "erratum")
_LIKE = '[[claim]]\nname = "A burst hits"\nrun = "arc d12d4 vs d8d6"\nget = "hit"\nprinted = "58%"'


class Claim(NamedTuple):
    """One claim as it was written. If it cannot be used, `mistake` says why."""

    path: Path
    place: str  # "claim 3" or "line 7"
    fields: Mapping[str, str]
    mistake: str = ""

    @property
    def name(self) -> str:
        return self.fields.get("name") or self.fields.get("run") or self.place


def read_claims(path: Path) -> list[Claim]:
    """The claims of a file. A mistake in one is kept with it, so that the rest can be judged."""
    text = files.Source(str(path)).text
    ending = path.suffix.lower()
    is_toml = ending == ".toml" or (ending not in (".csv", ".tsv") and "[[" in text)
    claims = _from_toml(text, path) if is_toml else list(_from_csv(text, path))
    if not claims:
        example = f"One looks like this:\n{_LIKE}" if is_toml else "Put one in each row."
        raise DiceError(f"{path} has no claims. {example}")
    return claims


def _unknown_key(key: str, what: str) -> str:
    return f"Unknown {what} {quoted(key)}." + did_you_mean(key, KEYS, otherwise=f"The {what}s are")


def _claim(path: Path, place: str, given: Mapping[str, object], mistakes: list[str]) -> Claim:
    """A claim from its keys and values. What is wrong with them is added to `mistakes`."""
    fields = {}
    for typed, value in given.items():
        key = spelling(typed)
        if key not in KEYS:
            mistakes.append(_unknown_key(typed, "key"))
        elif key in fields:
            mistakes.append(f"{key} is given twice.")
        elif isinstance(value, str):
            fields[key] = value.strip()
        elif isinstance(value, int | float) and key in ("printed", "erratum"):
            mistakes.append(
                f"{key} is a bare number, which has lost the digits that were printed. Put it in "
                f'quotes, as in {key} = "0.660".'
            )
        else:
            mistakes.append(f"{key} must be text in quotes.")
    named = {spelling(key) for key in given}
    if missing := [key for key in NEEDED if key not in named or fields.get(key) == ""]:
        mistakes.append(f"It needs {listing(missing)}.")
    return Claim(path, place, fields, " ".join(mistakes))


def _from_toml(text: str, path: Path) -> list[Claim]:
    document = files.read_toml(text, path)
    files.check_version(document.pop("version", files.FORMAT_VERSION), path)
    entries = document.pop("claim", [])
    if document or not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
        found = f"the unknown key {quoted(next(iter(document)))}" if document else "no [[claim]]"
        raise DiceError(f"{path} has {found}. Each claim looks like this:\n{_LIKE}")
    return [_claim(path, f"claim {number}", entry, []) for number, entry in enumerate(entries, 1)]


def _rows(text: str, path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that holds anything, with the line on which it starts."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield line, [cell.strip() for cell in row]
            line = reader.line_num + 1
    except csv.Error as error:
        raise DiceError(f"{path}, line {line}: {error}.") from None


def _from_csv(text: str, path: Path) -> Iterator[Claim]:
    """The rows under the header. The separator is the one with which a header can be found."""
    for separator in ",;\t|":
        rows = _rows(text, path, separator)
        for line, cells in rows:
            header = [spelling(cell) for cell in cells]
            if set(NEEDED) <= set(header):
                _check_header(header, f"{path}, line {line}")
                for number, row in rows:
                    if [spelling(cell) for cell in row] != header:  # repeated on each printed page
                        yield _from_row(path, number, header, row, separator)
                return
    if text.strip():
        raise DiceError(
            f"{path} has no header row. It needs the columns {listing(NEEDED)}, and may have "
            "name, source and erratum."
        )


def _check_header(header: list[str], place: str) -> None:
    for column in filter(None, header):
        if column not in KEYS:
            raise DiceError(f"{place}: {_unknown_key(column, 'column')}")
        if header.count(column) > 1:
            raise DiceError(f"{place}: there are two columns called {column}.")


def _from_row(path: Path, line: int, header: list[str], row: list[str], separator: str) -> Claim:
    cells = {column: cell for column, cell in zip(header, row, strict=False) if column}
    stray = [cell for cell, column in zip_longest(row, header) if cell and not column]
    advice = f"Put quotes around a cell that holds {separator!r}."
    mistakes = [f"{quoted(cell)} is under no heading. {advice}" for cell in stray[:1]]
    after_get = "".join(row[header.index("get") + 1 :][:1])
    if separator == "," and "=" in cells.get("get", "") and re.fullmatch(r"\w+=\S+", after_get):
        mistakes = [f"{quoted(after_get)} is cut off from the name in get. {advice}"]
    for key in ("printed", "erratum"):
        if key in cells:  # a spreadsheet keeps 5/12 from being a date with '5/12 or ="5/12"
            cells[key] = re.sub(r"""^'|^="(.*)"$""", r"\1", cells[key])
    return _claim(path, f"line {line}", cells, mistakes)
