import json
from pathlib import Path

import msgspec
import pytest

from engine.messages import Malformed
from engine.vswp.deck_file import read_deck

EXAMPLE = (Path(__file__).parents[3] / "examples/harbour.toml").read_text("utf-8")
CARDS = [
    {"name": "Cod 1", "rank": 9, "suit": "nets"},
    {"name": "Cod 2", "rank": 9, "suit": "nets"},
    {"name": "Harbour Mistress", "multiplies": 5, "traits": ["woman"]},
    {"name": "Jörmungandr", "special": 12, "traits": ["elder_dragon"]},
]
CASUAL = """
Name = "Harbour"
[[Card]]
NAME = " Cod "
Rank = "9"
Suit = "Nets"
Copies = 2.0
[[Card]]
Name = "Harbour  Mistress"
Multiplier = "X5"
Trait = "Woman"
[[Card]]
Name = "Jo\u0308rmungandr"
Special = 12
Suit = ""
Traits = ["Elder Dragon", "elder-dragon"]
"""


@pytest.mark.parametrize(
    "data",
    [
        EXAMPLE.encode(),
        EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.encode("utf-16"),
        EXAMPLE.encode("cp1252"),
        f"```toml\n{EXAMPLE}```\n".replace("= ", "=\u00a0").encode(),
        CASUAL.encode(),
        json.dumps(CARDS).encode(),
        json.dumps({"CARDS": CARDS}, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    ],
    ids=["example", "bom-crlf", "utf-16", "ansi", "pasted", "casual", "json", "json-object"],
)
def test_one_deck_loads_the_same_however_it_is_written(data):
    assert json.loads(msgspec.json.encode(read_deck(data))) == CARDS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "the file is empty"),
        ("name = 'x'", "lists no cards"),
        ("[[cards]]\nname = Cod", "isn't valid TOML.*line 2"),
        ('[{"name": "Cod",]', "isn't valid JSON.*line 1"),
        ('[{"name": "Cod", "rank": 1}, {"rank": 2}]', "card 2: .*`name`"),
        ('[{"name": "Cod", "rank": 1.5}]', 'card 1, "Cod": rank must be a whole number'),
        ('[{"name": "Cod", "rank": true}]', '"Cod": rank must be a whole number'),
        ('[{"name": "Cod", "rank": 101}]', '"Cod": `rank` must be at most 100'),
        ('[{"name": "Cod", "rank": 1, "suit": 3}]', '"Cod": `suit` must be text or null'),
        ('[[cards]]\nname = "Cod"\nrank = 1\n[[crads]]\nname = "Eel"\nrank = 2', 'a card under "crads"'),
        ('[[cards]]\nname = "Cod"\nrank = 1\n[eel]\nname = "Eel"\nrank = 2', 'a card under "eel"'),
        ('name = "Eel"\nrank = 2\n[[cards]]\nname = "Cod"\nrank = 1', '"Eel" is outside the list'),
        ('[[cards]]\nname = "Cod"\nrank = 1\n[[crads]]\nname = "Eel"\nsuit = "x"', 'a card under "crads"'),
        ('[{"name": "Cod", "rnak": 1}]', '"Cod": there is no field `rnak`'),
        ('[{"name": "Cod", "rank": 1, "Rank": 2}]', "rank is given twice"),
        ('[{"name": "Cod", "rank": 1, "traits": ["fish"]}]', "\"Cod\": there is no trait 'fish'"),
        ('[{"name": "Cod"}]', '"Cod" must have exactly one of'),
        ('[{"name": "Cod", "rank": 1}, {"name": "COD", "rank": 2}]', 'two cards named "COD"'),
        ('[{"name": "as", "rank": 1}]', '"as" would redefine a regular card'),
        ('[{"name": "Cod\\u001b[2J", "rank": 1}]', "invisible U\\+001B"),
        ('[{"name": "\\ud800", "rank": 1}]', "card"),
        ('[{"name": "Cod", "rank": 1, "copies": 999999999}]', '"Cod 121" is one too many'),
        ("// mine\n[]", "isn't valid JSON.*line 1"),
        ('["Cod"]', "card 1: it must have fields"),
        ("#" * 70_000, "larger than 64 kB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_deck_is_refused_naming_the_card_and_the_cause(text, cause):
    with pytest.raises(Malformed, match=cause) as refused:
        read_deck(text.encode())
    assert msgspec.json.encode(refused.value.detail)


ODD_NAMES = ["Cod", "ÀÉÎÕÜ", "Ã©", "Ægir\u2019s €", "é", "★", "竜", "Дракон", "سمكة", "🐟🐟"]
UTFS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("template", ['[{"name": "%s", "rank": 1}]', '[[cards]]\nname = "%s"\nrank = 1\n'])
@pytest.mark.parametrize("padding", ["", "\n"], ids=["even", "odd"])
def test_no_name_is_so_odd_that_the_encoding_is_mistaken(template, padding):
    for name in ODD_NAMES:
        for encoding in [*UTFS, *["cp1252"] * (name in ODD_NAMES[:5] and name != "Ã©")]:
            assert read_deck((template % name + padding).encode(encoding))[0].name == name, encoding


@pytest.mark.parametrize("padding", [b"", b"\n"], ids=["even", "odd"])
def test_a_comment_in_an_unknown_encoding_does_no_harm(padding):
    data = "# 港、魚\n".encode("shift_jis") + b'[[cards]]\nname = "Cod"\nrank = 1\n' + padding
    assert read_deck(data)[0].name == "Cod"


@pytest.mark.parametrize("comment", ["# ★", "# €", "# coding: latin-1"])
def test_no_comment_gets_sound_utf_8_taken_for_something_else(comment):
    assert read_deck(f'{comment}\n[[cards]]\nname = "Café"\nrank = 1\n'.encode())[0].name == "Café"


@pytest.mark.parametrize(
    "text",
    [
        "a." * 12_000 + "a=1",
        "[[cards]]\nrank=1\nname." + "a." * 1500 + "a=1",
        "[cards." + '"a" . ' * 5000 + "a]",
        "x = {" + "'.'\t.\t" * 5000 + "a=1}",
        "[[cards]]\nrank=1\nname=" + ("{" + "a." * 20 + "a=") * 100 + "1" + "}" * 100,
        "cards=" + "[" * 20_000,
        '{"cards":' + "[" * 20_000,
        '{"cards":' + "[" * 65_000,
    ],
    ids=lambda text: text[:24],
)
def test_deep_nesting_of_any_kind_is_refused(text):
    """Python 3.14 reads much deeper than earlier versions, and so may find the file's other fault first."""
    with pytest.raises(Malformed, match=r"nested too deeply|isn't valid JSON|`name` must be text"):
        read_deck(text.encode())


def test_dots_in_names_numbers_and_comments_are_no_keys():
    cards = ", ".join(f'{{name = "Mr. A.B.C. No. {n}", rank = 1.0}}' for n in range(120))
    assert len(read_deck(f"# {'.' * 100} {'. ' * 100}\ncards = [{cards}]".encode())) == 120


def test_what_stands_beside_the_cards_is_passed_over():
    beside = b'special = true\n[about]\nrank = "Captain"\n[[authors]]\nname = "Ann"\nName = "A"\n'
    assert [card.name for card in read_deck(beside + b'[[cards]]\nname = "Cod"\nrank = 1')] == ["Cod"]
