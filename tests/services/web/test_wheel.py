import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.browser.programs import ROOT


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which `make test` provides")
def test_a_wheel_holds_the_client_and_the_rules(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    roots = (ROOT / "engine", ROOT / "services/web")
    files = {
        str(path.relative_to(ROOT)) for root in roots for path in root.rglob("*.*") if path.suffix != ".pyc"
    }
    assert {"engine/vswp/rules.md", "engine/vswp/look/look.js", "services/web/index.html"} <= files
    with zipfile.ZipFile(wheel) as archive:
        assert files <= set(archive.namelist())
        archive.extractall(tmp_path / "installed")

    ask = [sys.executable, "-c", "from services.web import pages; print(pages.CLIENT)"]
    served = Path(subprocess.check_output(ask, cwd=tmp_path / "installed", text=True).strip())
    assert served.is_relative_to(tmp_path.resolve())
    assert scripts_in(served) == scripts_in(ROOT / "clients/js/src")


def scripts_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.js")}
