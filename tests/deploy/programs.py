"""Programs that tests need, from conda-forge, installed once into the user's cache."""

import asyncio
import fcntl
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from zlib import crc32

from services.serve.folders import cache_folder

SPECS = ("nginx 1.30.*", "redis-server 8.*", "docker-compose >=2.24", "seaweedfs 4.18.*")
"""The images' programs, and an S3 server."""


@cache
def folder(specs=SPECS):
    home = cache_folder() / f"deploy-tests-{crc32(' '.join(specs).encode()):08x}"
    home.mkdir(parents=True, exist_ok=True)
    with (home / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (home / "installed").exists():
            subprocess.run([sys.executable, __file__, home, *specs], check=True)
            (home / "installed").touch()
    return home / "env/bin"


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
