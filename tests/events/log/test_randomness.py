import re
import subprocess
import sys

from events.log.randomness import salt, seed


def test_salts_and_seeds_are_whole_and_never_given_twice():
    salts = [salt() for _ in range(1000)]
    seeds = [seed() for _ in range(1000)]
    assert all(re.fullmatch("[0-9a-f]{32}", one) for one in salts)
    assert all(re.fullmatch("[0-9a-f]{64}", one) for one in seeds)
    assert len({*salts, *(one[:32] for one in seeds), *(one[32:] for one in seeds)}) == 3000


def test_a_forked_child_does_not_repeat_its_parent():
    program = (
        "import os; from events.log.randomness import salt; salt();"
        "os.fork(); os.write(1, salt().encode() + b' ')"
    )
    one, other = subprocess.check_output([sys.executable, "-c", program]).split()
    assert one != other
