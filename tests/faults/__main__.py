"""Plays all the games on real processes while things go wrong, then checks that nothing was lost."""

import argparse
import io
import random
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

from tests.archives import S3Server
from tests.faults import trial

parser = argparse.ArgumentParser(prog="python -m tests.faults", description=__doc__)
parser.add_argument("--seed", type=int, default=random.randrange(10**6))
parser.add_argument("--seconds", type=float, default=60)
store = parser.add_mutually_exclusive_group()
store.add_argument("--cluster", action="store_true", help="on a Redis Cluster")
store.add_argument("--forgetful", action="store_true", help="on a Redis with no append-only file: must fail")
flags = parser.parse_args()

print(f"seed {flags.seed}", flush=True)
findings = None
try:
    with (
        tempfile.TemporaryDirectory() as folder,
        redirect_stdout(io.StringIO()) as process_output,
        S3Server(Path(folder, "s3")) as s3,
        s3.bucket() as bucket,
    ):
        findings = trial.run(
            Path(folder),
            bucket,
            flags.seed,
            flags.seconds,
            cluster=flags.cluster,
            durable=not flags.forgetful,
        )
finally:
    if findings is None or findings.faults:
        print(process_output.getvalue(), file=sys.stderr)

print(findings)
sys.exit(1 if findings.faults else 0)
