"""A program that installs a package from conda-forge: Redis for `serve`, and Python for the Makefile.

Its arguments are the package with its versions, the prefix, and a folder for downloads.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(spec: str, prefix: Path, downloads: Path) -> None:
    records = await rattler.solve(
        sources=[os.environ.get("CROUPIER_CONDA_CHANNEL") or "conda-forge"],
        specs=[spec],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, prefix, cache_dir=downloads / "packages", execute_link_scripts=False, show_progress=False
    )


def main(spec: str, prefix: str, downloads: str) -> int:
    try:
        asyncio.run(install(spec, Path(prefix), Path(downloads)))
    except Exception as error:  # rattler's errors share no narrower base
        print(" ".join(str(error).split()), file=sys.stderr, flush=True)
        return 1
    return 0


if __name__ == "__main__":
    # Not sys.exit: rattler's threads may still be calling into Python as the interpreter shuts down.
    os._exit(main(*sys.argv[1:]))
