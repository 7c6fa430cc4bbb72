"""Packs `croupier-client`, and installs it in a project outside the checkout, as a user would."""

import json
import shutil
import subprocess
from pathlib import Path

from tests.browser.programs import ROOT

SCRIPTS = Path(__file__).parent
TSC = ROOT / "node_modules/.bin/tsc"


def run(*command, cwd, **more):
    """Returns the command's output, and shows all of it if the command fails."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False, **more)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(folder):
    """Returns a project that has the package, `ws`, and this folder's scripts. It uses no network."""
    # Packing writes the declarations, so each process packs a copy of its own.
    checkout, project = folder / "checkout", folder / "project"
    shutil.copytree(ROOT / "clients/js", checkout / "js", ignore=shutil.ignore_patterns("types"))
    (checkout / "node_modules").symlink_to(ROOT / "node_modules")
    project.mkdir()
    (project / "package.json").write_text(json.dumps({"type": "module"}))
    npm = "npm", "--offline", "--no-update-notifier", "--cache", folder / "cache"
    run(*npm, "pack", "--pack-destination", project, cwd=checkout / "js")
    shutil.rmtree(checkout)
    run(*npm, "install", "--no-audit", "--no-fund", *project.glob("*.tgz"), cwd=project)
    shutil.copytree(ROOT / "node_modules/ws", project / "node_modules/ws")
    for script in (*SCRIPTS.glob("*.js"), *SCRIPTS.glob("*.ts")):
        shutil.copy(script, project)
    return project
