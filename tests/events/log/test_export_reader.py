"""A log reads the same however it was saved, and what is no log is named for what it is."""

import bz2
import gzip
import io
import json
from random import Random

import pytest

from events.log import chain, export_format
from events.log.export_reader import BadRecord, Unreadable, read_log
from events.log.record import GENESIS, Unsealed, canonical, chained

TEXT = 'Zoë 李 🂡 "[,]" \\ \u2028 \x85 \x1b \x7f \ufeff'
DRAFTS = [
    Unsealed("noted", canonical({"n": n, "none": None, "text": TEXT}), canonical({"card": TEXT}) * (n % 2))
    for n in range(300)  # enough that records straddle the chunks in which a file is read
]
RECORDS = [stored.shown_to(None, 1) for stored in chained(GENESIS, 5, DRAFTS)]
LOG = export_format.header_line("t1", RECORDS[-1].head) + export_format.record_lines(RECORDS)
VALUES = [json.loads(line) for line in LOG.splitlines()]


def written(values=VALUES, **style):
    return "".join(json.dumps(value, **{"ensure_ascii": False, **style}) + "\n" for value in values)


def reversed_keys(value):
    return {k: reversed_keys(v) for k, v in reversed(value.items())} if isinstance(value, dict) else value


def read(saved):
    header, records = read_log(io.BytesIO(saved) if isinstance(saved, bytes) else saved)
    return list(chain.checked(header, records))


FORMS = {
    "as exported": LOG,
    "unescaped": written().encode(),
    "CRLF": LOG.replace(b"\n", b"\r\n"),
    "CR": LOG.replace(b"\n", b"\r"),
    "no last newline": LOG.rstrip(),
    "blank lines": b"\n \n" + LOG.replace(b"\n", b"\n\n\t\n"),
    "BOM": written().encode("utf-8-sig"),
    **{
        f"{encoding}{' with a BOM' * len(bom)}": (bom + written().replace("\n", "\r\n")).encode(encoding)
        for encoding in ("utf-16-le", "utf-16-be", "utf-32-le")
        for bom in ("", "\ufeff")
    },
    "redirected by a Windows shell": LOG.decode("cp437").replace("\n", "\r\n").encode("utf-16"),
    "reordered keys": written(map(reversed_keys, VALUES)).encode(),
    "pretty-printed": written(indent=4).encode(),
    "one array": json.dumps(VALUES, indent=1).encode(),
    "numbers with a point": LOG.replace(b'"at":5,', b'"at":5.0,'),
    "gzip": gzip.compress(LOG),
    "gzip in parts, of UTF-16": b"".join(
        gzip.compress(part.encode("utf-16-le")) for part in ("\n", written())
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_log_reads_the_same_when_it_is(form):
    assert read(FORMS[form]) == RECORDS


def test_an_export_is_ascii():
    assert LOG.isascii()
    assert VALUES[1]["data"]["text"] == TEXT


class Trickle(io.RawIOBase):
    def __init__(self, saved):
        self._rest = io.BytesIO(saved)

    def readable(self):
        return True

    def readinto(self, buffer):
        return self._rest.readinto(memoryview(buffer)[:1])


def test_a_pipe_may_deliver_one_byte_at_a_time():
    assert read(Trickle(gzip.compress(LOG))) == RECORDS


def test_records_are_read_as_they_are_asked_for():
    file = io.BytesIO(LOG + b" " * 10**6)
    _, records = read_log(file)
    assert next(records) == RECORDS[0]
    assert file.tell() < 200_000


def with_header(**fields):
    return written([VALUES[0] | fields, *VALUES[1:]], ensure_ascii=True).encode()


UNREADABLE = {
    "empty": (b"", "the file is empty"),
    "blank": ("\ufeff\r\n".encode(), "the file is empty"),
    "a web page": (b"<!doctype html>\n<p>", "line 1 isn't JSON"),
    "other JSON": (b'{"name": "x"}', "no Croupier log"),
    "null": (b"null", "no Croupier log"),
    "an error": (b'{"code": "not_found", "detail": "No."}', r"error from the service: No\. \(not_found\)"),
    "a page of records": (b'{"items": []}', "/export"),
    "headless": (LOG.partition(b"\n")[2], "header line is missing"),
    "newer": (with_header(version=2, head="anything"), "version 2, which is newer"),
    "of no version": (with_header(version=0), "never been a format version 0"),
    "badly headed": (with_header(head=None), "header is damaged"),
    "headed by no hash": (with_header(previous={"seq": 3, "hash": "\ud800"}), "header is damaged"),
    "cut in a line": (LOG[:-30], "cut short or damaged at its last line, 301"),
    "damaged in a line": (LOG.replace(b'"n":250,', b'"n":250;'), "line 252 isn't JSON"),
    "two logs": (LOG + LOG, "second log begins after record 300"),
    "binary": (b"\x89PNG\r\n\x1a\n" + Random(1).randbytes(999), "isn't UTF-8"),
    "Latin-1": (LOG.replace(b"\\u00eb", b"\xeb"), "isn't UTF-8"),
    "zip": (b"PK\x03\x04" + bytes(99), "packed with zip"),
    "bzip2": (bz2.compress(LOG), "packed with bzip2"),
    "half a gzip": (gzip.compress(LOG)[:999], "gzip file is damaged or cut short"),
    "ambiguous": (LOG.replace(b'"n":7,', b'"n":8,"n":7,'), "line 9 .* same key twice"),
    "NaN for null": (LOG.replace(b"null", b"NaN"), "NaN is no number"),
    "infinite": (LOG.replace(b"null", b"1e999"), "1e999 is no number"),
    "bottomless": (b'{"a":' * 100_000, "nested too deeply"),
    "endless": (b'{"a":"' + b"x" * 5_000_000, "line 1 isn't JSON"),
}


@pytest.mark.parametrize("what", UNREADABLE)
def test_the_cause_is_named_when_a_file_is(what):
    saved, cause = UNREADABLE[what]
    with pytest.raises(Unreadable, match=cause):
        read(saved)


@pytest.mark.parametrize(
    "record",
    [None, 7, {}, *(VALUES[2] | odd for odd in ({"seq": "2"}, {"note": 1}, {"data": {"a": "\ud800"}}))],
)
def test_a_value_that_is_no_record_is_a_fault_at_its_place(record):
    with pytest.raises(BadRecord, match="isn't shaped like a record") as fault:
        read(written([*VALUES[:2], record, *VALUES[3:]], ensure_ascii=True).encode())
    assert fault.value.seq == 2


def test_damage_to_any_byte_is_reported_or_changes_nothing():
    short, random = (
        export_format.header_line("t1", RECORDS[1].head) + export_format.record_lines(RECORDS[:2]),
        Random(1),
    )
    for place in range(len(short)):
        for damaged in short[:place], short[:place] + random.randbytes(1) + short[place + 1 :]:
            try:
                records = read(damaged)
            except (Unreadable, BadRecord):
                continue
            assert records == RECORDS[:2]
