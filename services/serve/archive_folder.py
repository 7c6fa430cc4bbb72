"""The archive that `serve` keeps in its data folder, unless it is given another."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from services.platform.processes.child_process import python
from services.serve import folders


def prepare(data_folder: Path) -> str:
    """Makes the archive's folder, private to its owner, and returns its URL."""
    folder = data_folder / "archive"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise folders.unusable(folder, error) from None
    return folder.as_uri()


def record(env: Mapping[str, str]) -> None:
    """Tells Redis where the archive is now. A data folder that was copied still names the original's."""
    subprocess.run(python("services.serve.record_archive"), env={**os.environ, **env}, check=False)
