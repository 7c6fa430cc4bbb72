import csv
import io
from itertools import product

import duckdb
import pytest

from services.platform.formats.spreadsheets import heading, lines

TEXTS = ["".join(signs) for signs in product('=-a,;\t\n" ', repeat=4)]


def read(text, delimiter=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))


@pytest.mark.parametrize("delimiter", ",;\t")
def test_no_text_begins_a_formula_whatever_the_file_is_split_at(delimiter):
    for text in [*TEXTS, "Zoë;=1+1;", "a\t+1", "a\r@b", "a;\u00a0\uff1d1"]:
        rows = read(lines([(1, text, text), ("t1", "", text)]), delimiter)
        starts = {cell.lstrip()[:1] for row in rows for cell in row}
        assert starts.isdisjoint("=+-@\uff1d"), text


def test_nothing_but_an_apostrophe_is_ever_added():
    assert [text.replace("'", "") for [text] in read(lines(zip(TEXTS)))] == TEXTS
    assert read(lines([("Ann-Marie; a=b", "Bob; =1", -5, True, None)])) == [
        ["Ann-Marie; a=b", "Bob; '=1", "-5", "true", ""]
    ]


def test_python_and_duckdb_read_the_first_column_and_each_type(tmp_path):
    text = heading(["name", "net", "won", "game"]) + lines(
        [("Zoë;=1+1;", -5, True, None), ("a\tb", 5, False, 2)]
    )
    (file := tmp_path / "a.csv").write_text(text, "utf-8", newline="")
    assert file.read_bytes().startswith(b"\xef\xbb\xbfname,")
    with file.open(encoding="utf-8-sig", newline="") as opened:
        assert [row["name"] for row in csv.DictReader(opened)] == ["Zoë;'=1+1;", "a\tb"]
    with duckdb.connect() as database:
        rows = database.execute("SELECT name, net, won, game FROM read_csv(?)", [str(file)]).fetchall()
    assert rows == [("Zoë;'=1+1;", -5, True, None), ("a\tb", 5, False, 2)]
