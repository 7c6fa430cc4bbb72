"""Holds both clients' Merkle and checkpoint code to the service's own proofs, sound and mangled."""

import json
import subprocess
from base64 import b64decode
from functools import cache
from hashlib import sha256

import pytest
from croupier_client.journal import checkpoints

from engine.journal import tree
from events.log.checkpoint import Checkpoint, Proof, in_base64
from tests.receipts import vectors
from tests.receipts.mock_journal import KEY, NEXT_KEY, STRANGERS_KEY, MockJournal, jwk, record_hash

SIZES = [*range(1, 19), 31, 32, 33, 255, 256, 257, 600]
HUGE = 2**40 + 2**33 + 5
WRONG = in_base64(bytes(32))

# Node has no DOM, so this also shows that the browser's modules need none.
IN_JAVASCRIPT = """
import { readFileSync } from "node:fs";
import * as checkpoints from "./clients/js/src/proof/checkpoints.js";
const parse = checkpoints.parseCheckpoint;
const judges = {
  signed: (note, keys) => Boolean(parse(note)) && checkpoints.isSigned(parse(note), keys),
  position: (note, hash, proof) => checkpoints.provedPosition(parse(note), hash, proof),
  consistent: (kept, offered, path) => !checkpoints.whyInconsistent(parse(kept), parse(offered), path),
};
const cases = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(cases.map(([question, ...given]) => judges[question](...given))));
"""


def in_the_browsers_code(cases):
    node = ["node", "--input-type=module", "--eval", IN_JAVASCRIPT]
    return json.loads(subprocess.check_output(node, input=json.dumps(cases), cwd=vectors.ROOT, text=True))


def in_python(cases):
    parse = checkpoints.parse
    judges = {
        "signed": lambda note, keys: bool(parse(note) and checkpoints.signer(parse(note), keys)),
        "position": lambda note, hash, proof: checkpoints.proved_position(parse(note), hash, proof),
        "consistent": lambda kept, new, path: not checkpoints.why_inconsistent(parse(kept), parse(new), path),
    }
    return [judges[question](*given) for question, *given in cases]


def some_below(size):
    return range(size) if size < 19 else sorted({0, 1, 16, size // 2, size - 2, size - 1})


def mangled(path):
    """Every way of changing, dropping or repeating one hash, or of swapping two neighbours."""
    yield [*path, WRONG]
    for at, hash in enumerate(path):
        for instead in [WRONG], [], [hash, hash]:
            yield [*path[:at], *instead, *path[at + 1 :]]
        if at:
            yield [*path[: at - 1], hash, path[at - 1], *path[at + 1 :]]


def inclusions():
    for size in SIZES:
        journal = MockJournal(size)
        note = journal.note()
        for position in some_below(size):
            hash, proof = journal.hashes[position], journal.proof(position)
            path = proof.partition("\n\n")[0].split("\n")[2:]
            yield ("position", note, hash, proof), position
            yield ("position", note, record_hash("another"), proof), None
            for other in position + 1, position + size, f"0{position}", -1:
                yield ("position", note, hash, proof.replace(f"index {position}", f"index {other}")), None
            for wrong in mangled(path):
                yield (
                    ("position", note, hash, Proof(position, list(map(b64decode, wrong)), note).text()),
                    None,
                )
    journal = MockJournal(5)
    note, hash, proof = journal.note(), journal.hashes[2], journal.proof(2)
    yield ("position", note, hash, proof.replace("index", "extra YQ==\nindex")), 2
    yield ("position", note, hash, proof.replace(note, MockJournal(6).note())), None
    for wrong in proof[:-1], f"{proof}\n", f"\n{proof}", proof.replace("v1", "v2"), "", None, 7, [proof]:
        yield ("position", note, hash, wrong), None


def consistencies():
    notes = cache(lambda size: MockJournal(size).note())
    for size in SIZES:
        journal = MockJournal(size)
        for old in [*some_below(size), size]:
            path = journal.consistency(old)
            yield ("consistent", notes(old), notes(size), path), True
            yield ("consistent", notes(size), notes(old), path), old == size
            for wrong in mangled(path):
                yield ("consistent", notes(old), notes(size), wrong), False
            if old:
                forked = MockJournal(old - 1)
                forked.grow()
                yield ("consistent", forked.note(), notes(size), path), False
    for wrong in [None], [7], ["not base64"], [""], [[WRONG]]:
        yield ("consistent", notes(4), notes(5), wrong), False


def in_a_huge_tree():
    """All its leaves are alike, so that its hashes are quick to work out."""
    hash = record_hash("alike")

    @cache
    def full(width):
        return tree.leaf(hash) if width == 1 else tree.parent(full(width // 2), full(width // 2))

    def hash_of(leaves):
        return tree.joined([full(len(part)) for part in tree.full_subtrees(leaves)])

    def note(size):
        return Checkpoint("croupier/test", size, hash_of(range(size))).signed(KEY)

    for position in 3, 2**32 + 1, HUGE - 1:
        proof = Proof(position, list(map(hash_of, tree.inclusion_path(position, HUGE))), note(HUGE))
        yield ("position", note(HUGE), hash, proof.text()), position
        path = [in_base64(hash_of(one)) for one in tree.consistency_path(position, HUGE)]
        yield ("consistent", note(position), note(HUGE), path), True


def signatures():
    checkpoint = Checkpoint("croupier/tëst", 5, bytes(32))
    note, keys = checkpoint.signed(KEY), [jwk(NEXT_KEY), jwk(KEY)]
    text, _, line = note.partition("\n\n")
    strangers = checkpoint.signed(STRANGERS_KEY).partition("\n\n")[2]

    def signed(text, sign=KEY.signature, public=KEY.public.raw):
        id = sha256(f"{checkpoint.origin}\n\1".encode() + public).digest()[:4]
        signature = id + sign(f"{text}\n".encode())
        return f"{text}\n\n— {checkpoint.origin} {in_base64(signature)}\n"

    spoilt = signed(text, lambda _: KEY.signature(b"something else"))
    cosigned = f"{text}\n\n{strangers * 15}{line}"
    for sound in note, checkpoint.signed(NEXT_KEY), cosigned, signed(f"{text}\nan extension"):
        yield ("signed", sound, keys), True
    for wrong in (
        *(checkpoint.signed(STRANGERS_KEY), spoilt, spoilt + line, note + spoilt.partition("\n\n")[2]),
        *(note.replace("\n5\n", "\n6\n"), note.replace("— croupier", "— other"), note.replace("—", "-")),
        *(note[:-1], f"{note}\n", f"{text}\n\n", "", note.replace("\n", "\r\n"), note + strangers * 100),
        *(signed(text.replace("\n5\n", f"\n{size}\n")) for size in ("05", "-5", "5.0", "\u0665", 2**64)),
        *(signed(f"{text}\n\x1b[2J"), signed(text[:-5]), signed(text, lambda text: KEY.signature(text)[:-1])),
        note.replace("ë", "\ud800"),
    ):
        yield ("signed", wrong, keys), False

    signer = vectors.SERVICE
    for oddity, is_sound in (
        ({}, True),
        ({"torsion": vectors.OF_ORDER[8]}, False),
        ({"more_s": vectors.ORDER}, False),
    ):
        signature = b64decode(signer.signed(f"{text}\n", **oddity).rpartition(".")[2] + "==", "-_")
        yield ("signed", signed(text, lambda _, made=signature: made, signer.point), [signer.key]), is_sound


@pytest.mark.parametrize("cases", [inclusions, consistencies, in_a_huge_tree, signatures])
def test_both_clients_accept_what_the_service_makes_and_nothing_mangled(cases):
    questions, expected = zip(*cases(), strict=True)
    for judge in in_python, in_the_browsers_code:
        answers = zip(questions, judge(questions), expected, strict=True)
        assert [question for question, found, right in answers if repr(found) != repr(right)] == [], judge
