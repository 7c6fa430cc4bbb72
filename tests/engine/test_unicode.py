"""Names are judged alike under every Python."""

from hashlib import sha256

import pytest

from engine import unicode
from engine.messages import Malformed
from engine.names import name_key, tidy_name

AS_PYTHON_GAVE = {
    14: "96a95065e4d7df0fa1405e9830195e3cab183bfe8d1e6b933574ceab4b45672e",  # Python 3.11
    15: "2dec47fc559aa7a10b5a83fe86519c78e7717d0e56b73b489f72a1164bf9f293",  # 3.13
    16: "2be768a0e0c4b20aaf036af820d40a35a2f246c3f8ccaa24cdceb56fed66431f",  # 3.14
    17: "55dbde12b6fc95b57cc0b8f7deb190d9ea5f5fbf05e29597f62dd6d32c94256b",  # 3.15
}
"""The digest below, with `unicodedata` and `str.casefold` in place of `engine.unicode`."""


def tidied(text):
    try:
        return tidy_name(text)
    except Malformed:
        return ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "version", [14, *(pytest.param(later, marks=pytest.mark.thorough) for later in unicode.VERSIONS[1:])]
)
def test_each_version_treats_every_character_as_its_python_did(version):
    digest = sha256()
    with unicode.using(version):
        for character in map(chr, (*range(0xD800), *range(0xE000, 0x20000))):
            for text in character, f"a\u0316{character}\u0301", character * 2:
                digest.update(f"{tidied(text)}\0{name_key(text)}\0".encode())
    assert digest.hexdigest() == AS_PYTHON_GAVE[version]


def test_the_rules_use_version_14():
    assert tidy_name("Club \U00013439") == "Club \U00013439"
    assert name_key("\ua7cb") != name_key("\u0264")
