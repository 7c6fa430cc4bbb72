"""Games from other packages, in the browser."""

import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import tutorial
from tests.browser.visitor import PHONE, Visitor
from tests.client import Client, seated
from tests.processes import ALONE, Serve, environment


def run(*command, cwd):
    done = subprocess.run(
        command, cwd=cwd, env=environment(ALONE), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def play_against_bots(visitor, tile):
    tile.get_by_role("button", name="Play now").click()
    visitor.page.locator(".actions").get_by_role("button", name="Keep").click()
    visitor.sees("Game 1 is over", within=".commentary")


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which `make test` provides")
@pytest.mark.timeout(400)
def test_the_tutorials_game_works_when_installed_beside_the_wheel(profiles, tmp_path):
    package, bin = tutorial.write(tmp_path / "swap-game"), tmp_path / "venv/bin"
    pins = tmp_path / "pins.txt"
    run("uv", "export", "-q", "--frozen", "--no-emit-local", "--no-hashes", "-o", pins, cwd=tutorial.ROOT)
    run("uv", "build", "-q", "--wheel", "--out-dir", tmp_path, cwd=tutorial.ROOT)
    [wheel] = tmp_path.glob("*.whl")
    run("uv", "venv", "-q", "--python", sys.executable, bin.parent, cwd=tmp_path)
    wanted = f"{wheel}[testing]", "pytest", package
    run("uv", "pip", "install", "-q", "--python", bin / "python", "-c", pins, *wanted, cwd=tmp_path)

    assert "12 passed" in run(bin / "pytest", cwd=package)
    simulated = run(bin / "croupier", "simulate", "swap", "--json", "--out", "swap.jsonl", cwd=tmp_path)
    assert [score["bot"] for score in json.loads(simulated)["scores"]] == ["strong", "random"]
    assert "Finished games: 100." in run(bin / "croupier", "verify", "swap.jsonl", cwd=tmp_path)

    with Serve("data", program=[bin / "croupier"], cwd=tmp_path, env=ALONE) as serve:
        visitor = Visitor(profiles, serve.url, None, PHONE).go("/rules/swap")
        visitor.sees("You get one of twelve cards.")
        tile = visitor.go("/").page.get_by_role("region", name="Swap")
        expect(tile).to_contain_text("Keep your card, or pay for another.")
        play_against_bots(visitor, tile)
        expect(visitor.page.locator(".holding .ink-red")).to_have_count(3)
        visitor.check_access()
        table = visitor.page.url.rpartition("/")[2]
        (tmp_path / "live.jsonl").write_text(
            run(bin / "croupier", "export", table, "--url", serve.url, cwd=tmp_path)
        )
        assert run(bin / "croupier", "verify", "live.jsonl", cwd=tmp_path).startswith("Sound")
        visitor.leave()
        assert visitor.complaints == []


@pytest.mark.thorough
def test_a_game_whose_look_is_missing_or_broken_is_played_plainly(profiles, tmp_path):
    looks = {
        "bare": None,
        "garbled": "export default {",
        "faulty": "export default { actions: (x) => x.y.z };",
        "mistyped": "export default { showcase: 'n03', links: {} };",
        "greedy": "export default { pages: { '': async () => {} } };",
    }
    for id, look in looks.items():
        env = tutorial.plug_in(tmp_path, id, tutorial.bare(id), look and {"look/look.js": look})
    with Serve(tmp_path / "data", env=env) as serve:
        visitor = Visitor(profiles, serve.url, None, PHONE)
        for id in looks:
            tile = visitor.go("/").page.locator(f".tile[data-key={id}]")
            expect(tile.get_by_role("link", name="Rules")).to_have_count(0)
            play_against_bots(visitor, tile)
            visitor.sees("Magpie bot: n", within=".facts")
            visitor.check_access()
        visitor.leave()
    blamed = {id for id in looks for text in visitor.complaints if f"The look of {id} failed" in text}
    assert blamed == {"garbled", "faulty", "mistyped"}


@pytest.mark.thorough
def test_the_lobby_opens_for_a_player_whose_game_was_uninstalled(profiles, tmp_path):
    with Serve(tmp_path / "data", env=tutorial.plug_in(tmp_path, "gone", tutorial.bare("gone"))) as serve:
        ann = Client(serve.url).register()
        seated("gone", ann, seats=2)
        seated("vidrasso", ann, seats=2, name="Still here")
        serve.stop()
        serve.env = {}
        visitor = Visitor(profiles, serve.start().url, ann, PHONE).go("/")
        visitor.sees("Still here")
        visitor.leave()
