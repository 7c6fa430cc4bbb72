import pytest

from services.features.accounts.passwords import is_guessable

NAMES = ["Zo\u00eb Quillfeather", "\U0001f642" * 8, "Wolfeschlegelsteinhausenbergerdorff the Elder"]


@pytest.mark.parametrize(
    "password",
    [
        *("password", "Password1!", "P@ssw0rd", "\uff50assword", "12345678", "qwertyuiop", "iloveyou1"),
        *("!@#$%^&*", "x" * 256, "password" * 9),
        *("password" * 4 + "1", "a" * 32 + "b", "1234567890" * 3 + "123"),
        *("zoe\u0308quillfeather", "Zo\u00ebQuillfeather1", *NAMES),
    ],
    ids=lambda password: ascii(password[:20]),
)
def test_a_common_password_a_pattern_or_the_players_name_is_guessable(password):
    assert is_guessable(password, NAMES)


@pytest.mark.parametrize(
    "password",
    [
        "correct horse",
        "k8Lq2xVz",
        "4@8({[<3691!|70$5+%2" * 3,
        "a password that runs on and on, " * 7 + "and ends",
    ],
    ids=lambda password: password[:20],
)
def test_a_few_words_or_random_characters_are_not(password):
    assert not is_guessable(password, NAMES)
