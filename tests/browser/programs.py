"""Finds Chromium, Firefox and Node. Run with `node` or `chromium`, it installs those that are missing."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
OLDEST_NODE = 20
HEADLESS_SHELL = "chromium-headless-shell"  # Chromium with no window of its own, which costs less to drive
CHROMIUM_NAMES = (HEADLESS_SHELL, "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
NO_CHROMIUM = "The browser tests need Chromium: install it (Debian: apt install chromium), or set CHROMIUM."


def chromium():
    names = [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else CHROMIUM_NAMES
    return next(filter(None, map(shutil.which, names)), None)


def firefox():
    return shutil.which("firefox-esr")


def provide_chromium():
    """Installs Chromium and Firefox if it can. Only Chromium is required: Firefox's test is skipped."""
    wanted = ["firefox-esr"] if os.environ.get("CHROMIUM") else [HEADLESS_SHELL, "firefox-esr"]
    install_from_debian([name for name in wanted if not shutil.which(name)])
    if not chromium():
        sys.exit(NO_CHROMIUM)


def install_from_debian(missing):
    """Installs these packages, if this user can."""
    if missing and os.geteuid() == 0 and shutil.which("apt-get"):
        print(f"Installing {' and '.join(missing)} with apt-get", flush=True)
        unattended = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        for command in (
            ["update"],
            *(["install", "--yes", "--no-install-recommends", name] for name in missing),
        ):
            subprocess.run(["apt-get", "-qq", *command], env=unattended, check=False)


def has_node():
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    return int(subprocess.check_output(["node", "--version"])[1:].split(b".")[0]) >= OLDEST_NODE


async def install_node(prefix, downloads):
    import rattler

    records = await rattler.solve(
        sources=[os.environ.get("CROUPIER_CONDA_CHANNEL") or "conda-forge"],
        specs=["nodejs >=22"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)


def provide_node():
    """Installs Node into .tools/node if it is missing, and then the packages in package-lock.json."""
    if not has_node():
        print("Installing Node from conda-forge into .tools/node/", flush=True)
        try:
            with tempfile.TemporaryDirectory() as downloads:
                asyncio.run(install_node(ROOT / ".tools/node", Path(downloads)))
        except Exception as error:  # rattler's errors share no narrower base
            sys.exit(
                f"Install Node {OLDEST_NODE}+ and npm; conda-forge failed: {' '.join(str(error).split())}"
            )
    installed = ROOT / "node_modules/.package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < (ROOT / "package-lock.json").stat().st_mtime:
        command = ["npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund"]
        if subprocess.run(command, cwd=ROOT, check=False).returncode:
            sys.exit("`npm ci` failed.")


if __name__ == "__main__":
    {"node": provide_node, "chromium": provide_chromium}[sys.argv[1]]()
    os._exit(0)  # rattler's threads may still be calling into Python as the interpreter shuts down
