"""Writes CSV in which no user's text runs as a formula, whichever separator a spreadsheet splits at."""

import csv
import io
import re
from collections.abc import Iterable

Cell = str | int | bool | None

_BOM = "\ufeff"  # without it, Excel reads the file in the system's own code page

# A spreadsheet that splits at another separator than ours doesn't see our quotes, so a cell may begin after
# any separator or line break within a text. It may drop spaces and quotes there, and may take the
# full-width forms of these signs for the plain ones.
_BEFORE_A_FORMULA = re.compile(r'(?:^|[,;\t\r\n])[\s"]*(?=[-=+@\uff0d\uff1d\uff0b\uff20])')


def heading(columns: Iterable[str]) -> str:
    """The start of a file. The columns' names are ours, and need no quotes."""
    return f"{_BOM}{','.join(columns)}\r\n"


def lines(rows: Iterable[Iterable[Cell]]) -> str:
    """All text is quoted, so that it stays in one cell where a spreadsheet splits at several separators."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: Cell) -> Cell:
    if isinstance(value, bool):
        return str(value).lower()
    return _BEFORE_A_FORMULA.sub(r"\g<0>'", value) if isinstance(value, str) else value
