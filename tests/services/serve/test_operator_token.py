"""The operator's token that `serve` makes, and where it is shown."""

import os
import pty
import re
import stat
import subprocess

import pytest

from services.platform.settings import Settings, StartupError
from services.serve.operator_token import FILE_NAME, arrange
from tests.client import Client
from tests.processes import CROUPIER, PATIENCE_S, environment

URL = "http://127.0.0.1:8000"


def test_a_token_is_made_once_and_only_its_owner_can_read_it(tmp_path):
    first, file = arrange(Settings(), tmp_path, URL, show=True), tmp_path / FILE_NAME
    assert re.fullmatch("[0-9a-f]{64}", first.token)
    assert first.directions == f"{URL}/operator#token={first.token}"
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    file.chmod(0o644)
    assert arrange(Settings(), tmp_path, URL, show=False) == (
        first.token,
        f"{URL}/operator (the token is in {file})",
    )
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    file.unlink()
    assert arrange(Settings(), tmp_path, URL, show=True).token != first.token


def test_a_token_that_is_set_is_used_and_not_stored(tmp_path):
    settings = Settings(operator_token="open & sesame+")
    assert arrange(settings, tmp_path, URL, show=True).directions.endswith("#token=open%20%26%20sesame%2B")
    assert arrange(settings, tmp_path, URL, show=False) == (
        "open & sesame+",
        f"{URL}/operator (the token is in CROUPIER_OPERATOR_TOKEN)",
    )
    assert not list(tmp_path.iterdir())


def test_with_no_data_folder_a_token_is_made_only_if_it_can_be_shown(tmp_path):
    settings = Settings(redis_url="redis://127.0.0.1")
    shown = arrange(settings, tmp_path, URL, show=True)
    assert re.match(rf"{URL}/operator#token=({shown.token}) \(until this stops", shown.directions)[1]
    assert arrange(settings, tmp_path, URL, show=False).token == ""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("content", [b"5f2c", b"\0" * 65, b"\xff" * 65], ids=["short", "zeros", "binary"])
def test_a_damaged_token_is_refused(tmp_path, content):
    (tmp_path / FILE_NAME).write_bytes(content)
    with pytest.raises(StartupError, match="is damaged; delete that file"):
        arrange(Settings(), tmp_path, URL, show=True)


@pytest.mark.slow
def test_on_a_terminal_serve_prints_a_link_that_works_and_logs_no_token(tmp_path):
    ours, theirs = pty.openpty()
    command = [*CROUPIER, "serve", "--port", "0", "--data-dir", tmp_path]
    with (
        os.fdopen(ours) as terminal,
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=theirs, stderr=log, env=environment()) as serve,
    ):
        os.close(theirs)
        try:
            line = next(line for line in terminal if "Operator:" in line)
            url, token = line.split()[1].split("/operator#token=")
            assert Client(url, token=token).get("/v1/operator/health")["redis_answers"]
        finally:
            serve.terminate()
            serve.wait(PATIENCE_S)
    logged = (tmp_path / "log").read_text()
    assert "/v1/operator/health" in logged
    assert token not in logged
