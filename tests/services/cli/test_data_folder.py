"""The commands that read the store take a data folder, whether or not `serve` is running in it."""

import json
import shutil

import pytest

from tests.client import Client
from tests.end_to_end.play import GAME, play_one_game
from tests.processes import Serve, croupier, free_port

pytestmark = pytest.mark.slow


def granted(*flags, env=None):
    return json.loads(croupier("ledger", "--json", *flags, env=env).stdout)["grants"]


def test_they_use_the_redis_that_is_running_there_or_else_start_one(tmp_path):
    home = tmp_path / ("too long for a socket " * 5)
    data = home / "croupier"
    with Serve(data) as serve:
        anyone = Client(serve.url)
        table = play_one_game(GAME, [anyone.register(), anyone.register()])
        log = anyone.export(table)
        assert granted("--data-dir", data) == 20_000
        assert croupier("archive", "--data-dir", data).returncode == 0
        assert serve.stop() == 0

    assert granted(env={"XDG_DATA_HOME": home}) == 20_000
    copy = shutil.move(data, tmp_path / "copy")  # its Redis still names the archive where it was
    elsewhere = {"CROUPIER_REDIS_URL": f"redis://127.0.0.1:{free_port()}"}
    for command in ("audit", "rebuild", "rotate-key"):
        done = croupier(command, "--data-dir", copy, env=elsewhere)
        assert (done.returncode, done.stderr) == (0, "")
    with Serve(copy) as serve:
        assert Client(serve.url).export(table)[1] == log[1]


def test_a_folder_with_no_data_is_named_and_not_made(tmp_path):
    done = croupier("ledger", env={"CROUPIER_DATA_DIR": tmp_path / "typo"})
    assert done.returncode == 2
    assert done.stderr.startswith(f"croupier: there is no Croupier data in {tmp_path / 'typo'};")
    assert list(tmp_path.iterdir()) == []


def test_a_folder_and_a_url_together_are_refused(tmp_path, redis_url):
    done = croupier("ledger", "--data-dir", tmp_path, "--redis-url", redis_url)
    assert (done.returncode, "not both" in done.stderr) == (2, True)
