import msgspec
import pytest

from engine.table.settings import Settings
from engine.validation import explained


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"invited": [""]}, "`invited[0]` can't be empty"),
        ({"invited": ["a"] * 201}, "`invited` can have at most 200 items"),
        ({"name": "x" * 201}, "`name` can have at most 200 characters"),
        ({"games": 0}, "`games` must be at least 1"),
        ({"seats": 101}, "`seats` must be at most 100"),
        ({"turn_ms": "soon"}, "`turn_ms` must be a whole number or null"),
        ({"rematch": "never"}, "`rematch` can't be 'never'"),
        ({"{stake}": 1}, "there is no field `{stake}`"),
    ],
)
def test_a_complaint_names_the_field_in_plain_words(given, words):
    with pytest.raises(msgspec.ValidationError) as caught:
        msgspec.convert({"game": "vswp"} | given, Settings)
    assert explained(caught.value) == words
