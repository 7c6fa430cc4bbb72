import re

import pytest

from services.platform import settings
from services.platform.settings import StartupError


@pytest.fixture
def loaded(monkeypatch):
    def loaded(text):
        monkeypatch.setenv("CROUPIER_ALLOWED_ORIGINS", text)
        return settings.load()

    return loaded


@pytest.mark.parametrize(
    ("text", "origins"),
    [
        ("", ()),
        ("*", ("*",)),
        ("https://a.example, http://localhost:5173,", ("https://a.example", "http://localhost:5173")),
        ("http://[::1]:3000 http://10.0.0.7", ("http://[::1]:3000", "http://10.0.0.7")),
        ("capacitor://localhost", ("capacitor://localhost",)),
    ],
)
def test_origins_are_read_from_a_list(loaded, text, origins):
    assert loaded(text).origins() == origins


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("https://a.example/", "write https://a.example."),
        ("https://a.example/play?x#y", "write https://a.example."),
        ("HTTPS://A.example", "write https://a.example."),
        ("https://a.example:443", "write https://a.example."),
        ("http://a.example:080", "write http://a.example."),
        ("http://[0:0::1]:3000", "write http://[::1]:3000."),
        ("https://*.example", "list each origin"),
        ("*,https://a.example", "write * alone"),
        ("https://bücher.example", "with xn--"),
        *(
            (text, "write SCHEME://HOST")
            for text in (
                *("a.example", "localhost:5173", "//a.example", "null", "file:///play.html", "https://"),
                *("wss://a.example", "http://a.example:99999", "http://127.1", "http://[::1", 'http://a";'),
            )
        ),
    ],
)
def test_what_no_browser_would_send_is_refused_with_advice(loaded, text, advice):
    with pytest.raises(StartupError, match=f"^in CROUPIER_ALLOWED_ORIGINS, .*{re.escape(advice)}"):
        loaded(f"https://sound.example,{text}")


def test_a_password_in_an_origin_is_not_shown(loaded):
    with pytest.raises(StartupError, match="user name or a password") as caught:
        loaded("https://ann:hunter2@a.example")
    assert "hunter2" not in str(caught.value)
