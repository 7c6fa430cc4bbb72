import shutil
import subprocess
import zipfile

import pytest

from tests.browser.programs import ROOT


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, which `make test` provides")
def test_a_wheel_holds_the_client_and_the_rules(tmp_path):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path], cwd=ROOT, check=True)
    [wheel] = tmp_path.glob("*.whl")
    files = [path for path in (ROOT / "services/web").rglob("*.*") if path.suffix != ".pyc"]
    rules = {f"services/web/rules/{game}.md" for game in ("videtwolle", "vidrasso", "vswp")}
    with zipfile.ZipFile(wheel) as archive:
        assert {str(path.relative_to(ROOT)) for path in files} | rules <= set(archive.namelist())
