"""The package of docs/add-a-game.md, exactly as the page prints it."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
_PAGE = (ROOT / "docs/add-a-game.md").read_text("utf-8")

FILES = dict(re.findall(r"^`([\w./]+)`[^\n]*:\n\n```\w+\n(.*?)```", _PAGE, re.DOTALL | re.MULTILINE))
SOURCE = FILES["swap_game/__init__.py"]


def write(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def plug_in(folder, name, source, files=None):
    """Installs the package `NAME_game` in a folder, and gives the environment in which it is found."""
    info = f"{name}_game-1.dist-info"
    metadata = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}-game\nVersion: 1\n",
        f"{info}/entry_points.txt": f"[croupier.games]\n{name} = {name}_game:VERSIONS\n",
    }
    own = {f"{name}_game/{path}": text for path, text in {"__init__.py": source, **(files or {})}.items()}
    return {"PYTHONPATH": f"{write(folder, metadata | own)}:{ROOT}"}


def bare(id):
    """The source of Swap under another id, and with no strategy."""
    return SOURCE.replace('id="swap"', f'id="{id}"').replace("    strong_bot=swap_when_low,\n", "")
