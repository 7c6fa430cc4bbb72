"""No log line shows a whole id, however the id got there, and nothing else is cut short."""

import json
import subprocess
import sys

import pytest

ID, PLAYER, HASH, REQUEST = "5f2c81d0a1b2c3d4e5f60718", "0123456789abcdef", "9e" * 32, "c0ffee" * 4

PROGRAM = f"""
import logging, sys, threading, warnings
import structlog
from services.platform.telemetry.logging import configure

id = sys.argv[1]
sys.stderr.isatty = lambda: sys.argv[2] == "terminal"
configure("debug")
log = structlog.get_logger()

def fail():
    raise ValueError(f"OOM at croupier:{{{{3o}}}}:log:table:{{id}}")

class Doomed:
    def __del__(self):
        fail()

log.debug("fields", table=id, tournament=id[:-1], challenge=id + "0" * 8,
    caller="{PLAYER}", request="{REQUEST}")
log.info("texts", path=f"/v1/tables/{{id}}/live", transfer=f"{{id}}.1767225600000.7", nested=[{{id: 1}}])
log.info("escapes", url=f"table%2F5f%2F{{id}}", raw=b"\\x18" + id.encode(), text="é" + id)
log.info("segment", name=f"table/5f/{{id}}-000000000007-{HASH}-{PLAYER}.json.zst")
log.info("named_after_its_table", table=id, request=f"try-{{id}}")
logging.getLogger("rq.worker").error("job on %s failed", id)
warnings.warn(id)
Doomed()
thread = threading.Thread(target=fail)
thread.start()
thread.join()
fail()
"""


@pytest.mark.parametrize("output", ["file", "terminal"])
def test_ids_are_cut_to_a_prefix_and_nothing_else_is(output):
    logged = subprocess.run(
        [sys.executable, "-c", PROGRAM, ID, output], capture_output=True, text=True, check=False
    ).stderr
    assert ID[:9] not in logged
    assert logged.count(f"log:table:{ID[:8]}") == 3
    for kept in (
        f"/v1/tables/{ID[:8]}/live",
        f"{ID[:8]}.1767225600000.7",
        f"table/5f/{ID[:8]}-000000000007-{HASH}-{PLAYER}.json.zst",
        f"job on {ID[:8]} failed",
        REQUEST,
    ):
        assert kept in logged
    if output == "file":
        first, *_ = list(map(json.loads, logged.splitlines()))
        assert (first["table"], first["caller"], first["request"]) == (ID[:8], PLAYER, REQUEST)
