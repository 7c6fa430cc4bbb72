"""`croupier export`, against a server that says whatever the test wants."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from services.cli import main
from tests.processes import free_port
from tests.services.audit.exports import saved_log

LOG = '{"format":"croupier-log"}\n{"seq":1,"name":"Zoë \u009b2J \u202e"}\n'.encode()


class Scripted(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append((self.path, self.headers["Authorization"]))
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(self.server.body) + self.server.missing_bytes)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Scripted) as server:
        server.asked, server.status, server.body, server.missing_bytes = [], 200, LOG, 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def export(server, monkeypatch):
    """Runs the command, and gives its complaint, or 0."""
    monkeypatch.setenv("CROUPIER_URL", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.delenv("CROUPIER_TOKEN", raising=False)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)  # Typer replaces it

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["croupier", "export", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code

    return run


def test_the_log_is_written_byte_for_byte(export, server, capsysbinary):
    assert export("t1") == 0
    assert capsysbinary.readouterr() == (LOG, b"")
    assert server.asked == [("/v1/tables/t1/export", None)]


def test_the_game_and_the_token_are_passed_on(export, server):
    assert export("t1", "--game", "3", "--token", "secret") == 0
    assert server.asked == [("/v1/tables/t1/export?game=3", "Bearer secret")]


@pytest.mark.parametrize(("table", "sent"), [("..", "%2E%2E"), ("a/b?c#d", "a%2Fb%3Fc%23d")])
def test_a_table_id_stays_one_part_of_the_path(export, server, table, sent):
    export(table)
    assert server.asked == [(f"/v1/tables/{sent}/export", None)]


def test_a_terminal_gets_the_same_log_with_control_characters_escaped(export, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert export("t1") == 0
    lines = capsys.readouterr().out.splitlines()
    assert all(line.isprintable() for line in lines)
    assert list(map(json.loads, lines)) == list(map(json.loads, LOG.splitlines()))


@pytest.mark.parametrize("saved", ["videtwolle", "videtwolle-game-2"])
def test_someone_watching_sees_a_bar_fill_and_the_log_is_untouched(
    export, server, capsysbinary, monkeypatch, saved
):
    server.body = saved_log(saved)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    assert export("t1") == 0
    log, shown = capsysbinary.readouterr()
    assert log == server.body
    assert b"Exporting" in shown
    assert b"100%" in shown


def test_a_refusal_is_one_line_that_cannot_steer_the_terminal(export, server, capsys):
    server.status = 404
    server.body = json.dumps({"code": "no_such_table", "detail": "No\n\x1b[2Jtable"}).encode()
    assert export("t1") == r"croupier: No\n\x1b[2Jtable (no_such_table)"
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("body", [b"", b"<html>", b"[]", b'{"code": "\xff"}'])
def test_an_answer_from_something_else_is_named_by_its_status(export, server, body):
    server.status, server.body = 502, body
    assert "answered 502 Bad Gateway" in export("t1")


def test_a_log_that_is_cut_short_is_a_failure(export, server):
    server.missing_bytes = 10
    assert "was cut short" in export("t1")


def test_an_absent_service_is_named_without_its_password(export):
    port = free_port()
    complaint = export("t1", "--url", f"http://me:hunter2@127.0.0.1:{port}")
    assert complaint.startswith(f"croupier: can't reach Croupier at 127.0.0.1:{port}: ")
    assert "hunter2" not in complaint


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999", "http://[", "http://a..b"],
)
def test_a_malformed_url_is_refused(export, url):
    assert export("t1", "--url", url).startswith("croupier: --url is malformed")


@pytest.mark.parametrize("token", ["sec\nret", "secrét"])
def test_a_malformed_token_is_refused_without_being_quoted(export, server, token):
    assert export("t1", "--token", token) == "croupier: --token has characters that no token has"
    assert server.asked == []
