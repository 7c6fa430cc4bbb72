"""What may import what, where import-linter's contracts can't say it."""

import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

from tests.processes import croupier, free_port

ROOT = Path(__file__).parent.parent
PACKAGES = ("engine", "events", "services")
SERVERS_LIBRARIES = {
    *("fastapi", "starlette", "uvicorn", "uvloop", "httptools", "websockets"),
    *("redis", "hiredis", "rq", "prometheus_client", "structlog", "rattler"),
}
LOG = ROOT / "tests/saved_logs/vswp.jsonl.gz"


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def test_only_the_store_reads_streams():
    sources = (path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    readers = [path for path in sources if re.search(r"\bX(REV)?RANGE\b|\bXREAD", path.read_text("utf-8"))]
    assert readers == [ROOT / "events/store/reader.py"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["verify", LOG], 0),
        (["replay", LOG], 0),
        (["export", "ab", "--url", f"http://127.0.0.1:{free_port()}"], 1),
        (["simulate", "vswp", "--games", 1, "--option", "max_hands=1", "--out", "log.jsonl"], 0),
        (["deck", "vswp", ROOT / "examples/harbour.toml"], 0),
    ],
    ids=["verify", "replay", "export", "simulate", "deck"],
)
def test_an_offline_command_imports_none_of_the_servers_libraries(arguments, status, tmp_path):
    done = croupier(*arguments, env={"PYTHONPROFILEIMPORTTIME": 1}, cwd=tmp_path)
    imported = set(re.findall(r"(?m)^import time:.*\| +(\w+)", done.stderr))
    assert (done.returncode, "typer" in imported) == (status, True)
    assert imported & SERVERS_LIBRARIES == set()


def test_no_two_classes_of_the_service_share_a_name():
    sources = (path for package in ("events", "services") for path in (ROOT / package).rglob("*.py"))
    names = Counter(
        name for path in sources for name in re.findall(r"(?m)^class (\w+)", path.read_text("utf-8"))
    )
    del names["Record"]  # the OpenAPI document describes a record with a class of the same name
    assert [name for name, count in names.items() if count > 1] == []


def test_a_worker_loads_every_feature_but_no_web_framework():
    code = "import sys, services.worker.process; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert ("services.features.tables.feature" in loaded, "fastapi" in loaded) == (True, False)
