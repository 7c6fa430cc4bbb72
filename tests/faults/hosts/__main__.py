"""Plays on separate hosts that lose packets, cuts one off, and checks that nothing was lost or unfair."""

import argparse
import io
import os
import random
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from tests.faults.hosts import sandbox, trial

parser = argparse.ArgumentParser(prog="python -m tests.faults.hosts", description=__doc__)
parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="for the players' moves")
parser.add_argument("--loss", type=int, default=1, help="the percentage of packets that each link loses")
parser.add_argument("--in-sandbox", action="store_true", help=argparse.SUPPRESS)
flags = parser.parse_args()

if not flags.in_sandbox:
    if obstacle := sandbox.obstacle():
        sys.exit(obstacle)
    sandbox.provide_programs()
    again = [*sandbox.UNSHARE, sys.executable, "-m", __package__, "--in-sandbox", *sys.argv[1:]]
    os.execvpe(again[0], again, os.environ | {"PATH": sandbox.PATH})

print(f"seed {flags.seed}", flush=True)
findings = None
try:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as process_output:
        findings = trial.run(Path(folder), flags.seed, flags.loss)
finally:
    if findings is None or findings.faults:
        print(process_output.getvalue(), file=sys.stderr)

print(findings)
sys.exit(1 if findings.faults else 0)
