"""Counts the engine's own messages and memory on rank 0, the busiest, as the ranks grow."""

import math
import sys
from pathlib import Path

from harness import Setup, work_in_scratch_folder
from targets import at_most

SIZE = 1 << 20


def main() -> None:
    work_in_scratch_folder()
    setup = Setup("openmpi")
    per_doubling = []
    for ranks in map(int, sys.argv[1:] or (4, 8, 16, 32, 64, 128)):
        counter = [setup.built("bench/libengine_cost.so")]
        outcome = setup.fabmark(
            "bcast",
            "--sizes",
            f"{SIZE}",
            "--budget",
            "1ms",
            "--no-probes",
            "-o",
            "r.json",
            ranks=ranks,
            preload=counter,
        )
        messages, _, kib = map(int, outcome.err.split("engine ")[1].split()[:3])
        each = messages / int(outcome.rows[0]["operations"])
        per_doubling.append(each / math.log2(ranks))
        detail = f"{each:.0f} messages an operation, a file of {Path('r.json').stat().st_size} B"
        at_most(f"{ranks} ranks, memory beyond the buffers", kib / 1024 - SIZE / 2**20, 32, " MiB", detail)
    at_most("messages over log2(ranks), the last count over the first", per_doubling[-1] / per_doubling[0], 2)


if __name__ == "__main__":
    main()
