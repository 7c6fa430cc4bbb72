"""Installs conda-forge's Python into .tools/python/, and makes .venv/ afresh with it.

The Makefile runs this with `uv run --isolated`, so it runs on the machine's Python and outside .venv/.
"""

import json
import os
import shutil
import ssl
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution, distributions
from pathlib import Path

from engine.table.hosting.registry import GROUP

# Earlier releases of 3.14 have another garbage collector, and `_cp314` rules out the free-threaded build.
SPEC = "python >=3.14.5,<3.15 *_cp314"
PREFIX = Path(".tools/python")
VENV = Path(".venv")


def succeeds(*command: str | Path) -> bool:
    environment = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    return subprocess.run(command, env=environment, check=False).returncode == 0


def uv(command: str, *arguments: str | Path) -> bool:
    return succeeds(os.environ["UV"], "--quiet", *command.split(), *arguments)


def download() -> bool:
    with tempfile.TemporaryDirectory(dir=PREFIX.parent) as downloads:
        return succeeds(
            sys.executable,
            "-m",
            "services.serve.conda_forge",
            SPEC,
            PREFIX.resolve(),
            Path(downloads).resolve(),
        )


def trust_the_machines_authorities() -> None:
    """Points conda-forge's OpenSSL at the machine's certificates, which may include a private authority."""
    machine = ssl.get_default_verify_paths()
    file, folder = Path(machine.openssl_cafile), Path(machine.openssl_capath)
    if file.is_file():
        (PREFIX / "ssl/cert.pem").unlink()
        (PREFIX / "ssl/cert.pem").symlink_to(file)
    if folder.is_dir():
        shutil.rmtree(PREFIX / "ssl/certs", ignore_errors=True)
        (PREFIX / "ssl/certs").symlink_to(folder)


def added_games() -> list[list[str]]:
    """Returns the arguments of `uv pip install` for each package of games that was added to .venv/."""
    installed = distributions(path=[str(folder) for folder in VENV.glob("lib/*/site-packages")])
    return [
        source(package)
        for package in installed
        if package.entry_points.select(group=GROUP) and package.name != "croupier"
    ]


def source(package: Distribution) -> list[str]:
    """Says where a package came from, going by the record that PEP 610 describes."""
    if not (record := package.read_text("direct_url.json")):
        return [f"{package.name}=={package.version}"]
    origin = json.loads(record)
    url = origin["url"]
    if control := origin.get("vcs_info"):
        url = f"{control['vcs']}+{url}@{control['commit_id']}"
    if "subdirectory" in origin:
        url += f"#subdirectory={origin['subdirectory']}"
    return ["--editable", url] if origin.get("dir_info", {}).get("editable") else [url]


def can_be_installed(game: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        return uv("pip install --no-deps --no-cache --python", sys.executable, "--target", folder, *game)


def main() -> int:
    games = added_games()
    if gone := [game[-1] for game in games if not can_be_installed(game)]:
        print(
            f".venv/ must be made afresh, but a game in it can't be installed again from {', '.join(gone)}."
            " Put the game back there, or else delete .venv/ and install your games again after `make`.",
            file=sys.stderr,
        )
        return 1
    PREFIX.parent.mkdir(exist_ok=True)
    if is_installed := download():
        trust_the_machines_authorities()
        shutil.rmtree(VENV, ignore_errors=True)
        is_installed = uv("sync --locked --no-dev --python", PREFIX / "bin/python")
    if not is_installed:
        print("Going on with this machine's Python. To try again, delete .tools/python/", flush=True)
        shutil.rmtree(PREFIX, ignore_errors=True)
        if not uv("sync --locked --no-dev --inexact"):
            return 1

    # This Python can't be moved, so the Makefile installs it again if the clone is no longer at this path.
    PREFIX.mkdir(exist_ok=True)
    (PREFIX / "chosen").write_bytes(os.fsencode(Path.cwd()))

    kept = added_games()
    lost = [game for game in games if game not in kept and not uv("pip install --python", VENV, *game)]
    for game in lost:
        print(f"The game from {game[-1]} is no longer in .venv/. Install it again.", file=sys.stderr)
    return 1 if lost else 0


if __name__ == "__main__":
    sys.exit(main())
