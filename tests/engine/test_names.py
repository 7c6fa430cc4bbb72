import emoji
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.messages import Malformed
from engine.names import name_key, shortened, tidy_name

WALES = emoji.emojize(":Wales:")


@pytest.mark.parametrize(
    ("typed", "name"), [("  Ann   Lee\n", "Ann Lee"), ("Ann\u00a0Lee", "Ann Lee"), ("Zoe\u0308", "Zo\u00eb")]
)
def test_a_name_is_composed_and_single_spaced(typed, name):
    assert tidy_name(typed) == name


@pytest.mark.parametrize(
    "name",
    ["<b>O'Neil</b>", "李雷", "\u0645\u06cc\u200c\u0631\u0648\u0645", "👩\u200d🚀", "❤\ufe0f", "x" * 64],
)
def test_any_visible_text_is_a_name(name):
    assert tidy_name(name) == name


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "  ",
        "x" * 65,
        "a\nb",
        "a\0",
        "\x1b[2J",
        "a\u202eb",
        "a\u200bb",
        "\u3164",
        "\ud800",
        "\u200d",
        "\u034f",
        WALES[:-1],
        WALES[1:],
        WALES + WALES[1:],
        WALES.replace("\U000e0077", "\U000e0078"),
    ],
    ids=ascii,
)
def test_a_name_that_is_blank_too_long_or_would_garble_text_is_refused(typed):
    with pytest.raises(Malformed) as refused:
        tidy_name(typed)
    assert refused.value.code == "invalid_name"


@pytest.mark.parametrize(
    "disguise",
    [
        "ZO\u00cb",
        "\uff3a\uff4f\u00eb",
        "Z\u200do\u00eb",
        "Zoe\u200d\u0308",
        "Zo\u00eb\ufe0f",
        "Zo\u00eb\u034f",
        "Zo\u00eb\u180b",
        "Zo\u00eb\U000e0100",
    ],
    ids=ascii,
)
def test_case_width_and_invisible_marks_do_not_make_another_name(disguise):
    assert name_key(tidy_name(disguise)) == name_key("Zo\u00eb") != name_key("Zoe")


def test_every_emoji_is_a_name():
    assert len(emoji.EMOJI_DATA) > 5000
    for one in emoji.EMOJI_DATA:
        assert (tidy_name(one), tidy_name(f"Ann{one}{one}")) == (one, f"Ann{one}{one}")


def test_a_name_is_shortened_to_a_name():
    name = f"Ann{WALES}!"
    assert {tidy_name(shortened(name, length)) for length in range(3, 12)} == {"Ann", f"Ann{WALES}", name}


@pytest.mark.slow
@given(st.text(max_size=70))
def test_tidying_twice_changes_nothing_more(typed):
    try:
        name = tidy_name(typed)
    except Malformed:
        return
    assert tidy_name(name) == name
