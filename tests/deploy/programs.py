"""Programs that tests need, installed once into the user's cache. All but one are conda-forge's."""

import asyncio
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from zlib import crc32

from services.serve.folders import cache_folder

SPECS = ("nginx 1.30.*", "redis-server 8.*", "docker-compose >=2.24", "seaweedfs 4.18.*")
"""The images' programs, and an S3 server."""
CADDY = ("caddy 2.11.*",)
KUSTOMIZE = ("kustomize 5.*",)


@cache
def folder(specs=SPECS):
    def install(home):
        subprocess.run([sys.executable, __file__, home, *specs], check=True)

    return _installed(f"deploy-tests-{crc32(' '.join(specs).encode()):08x}", install) / "env/bin"


@cache
def promtool():
    """The one on PATH, or else Debian's, since conda-forge's Prometheus comes without it."""
    return shutil.which("promtool") or _installed("promtool", _unpack_promtool) / "promtool"


def _unpack_promtool(home):
    """Installing the package would start a server."""
    assert shutil.which("apt-get"), "the tests of the alerts need Prometheus's promtool on PATH"
    if os.geteuid() == 0:
        subprocess.run(["apt-get", "-qq", "update"], check=False)
    with tempfile.TemporaryDirectory() as scratch:
        for package in ("promtool", "prometheus"):  # some releases give it a package of its own
            if (
                subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=False).returncode
                == 0
            ):
                break
        subprocess.run(["dpkg", "--extract", *Path(scratch).glob("*.deb"), scratch], check=True)
        shutil.move(Path(scratch, "usr/bin/promtool"), home / "promtool")


def _installed(name, install):
    home = cache_folder() / name
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "installed").exists():
            install(home)
            (home / "installed").touch()
    return home


async def _install(home, specs):
    import rattler

    records = await rattler.solve(
        sources=[os.environ.get("CROUPIER_CONDA_CHANNEL") or "conda-forge"],
        specs=specs,
        gateway=rattler.Gateway(cache_dir=home / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, home / "env", cache_dir=home / "packages", show_progress=False)


if __name__ == "__main__":
    asyncio.run(_install(Path(sys.argv[1]), sys.argv[2:]))
    os._exit(0)  # rattler's threads may still be calling into Python
