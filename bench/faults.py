"""Kills, stops and signals ranks at random moments, and fills the disk. Counts hangs, processes left and bad files."""

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

from harness import LIBRARIES, Fabmark, work_in_scratch_folder
from targets import often

SIGNALS = (signal.SIGKILL, signal.SIGSTOP, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGSEGV)
TIMEOUT_S = 1
# The time-out, the pauses in which ranks let each other speak, and the launcher's own.
PATIENCE_S = 15
# The end is short, and has no measuring ranks that would notice a fault.
SHARE_AT_THE_END = 0.3


def judge(fabmark: Any, job: Any, result: Path) -> str:
    try:
        job.process.communicate(timeout=PATIENCE_S)
    except subprocess.TimeoutExpired:
        job.process.kill()
        for pid in job.pids():
            os.kill(pid, signal.SIGKILL)
        return "hung"
    deadline = time.monotonic() + 2
    while job.pids() and time.monotonic() < deadline:
        time.sleep(0.02)
    if left := job.pids():
        for pid in left:
            os.kill(pid, signal.SIGKILL)
        return "left a process"
    if result.exists() and fabmark("show", result).status not in (0, 1):
        return "left an unreadable file"
    return "ended well"


def wait_for_the_end(job: Any, result: Path) -> None:
    while job.process.poll() is None and not (result.exists() and '"complete": true' in result.read_text()):
        time.sleep(0.001)


def disturb(fabmark: Any, chance: random.Random, number: int) -> str:
    result = Path(f"{number}.json")
    ranks = chance.choice((2, 2, 3))
    job = fabmark.start("standard", "--timeout", str(TIMEOUT_S), "--format", "csv", "-o", result, ranks=ranks)
    while len(job.ranks()) < ranks and job.process.poll() is None:
        time.sleep(0.002)
    # Often during MPI_Init.
    delay, sent = chance.uniform(0, 1) ** 2, chance.choice(SIGNALS)
    if chance.random() < SHARE_AT_THE_END:
        wait_for_the_end(job, result)
        delay /= 50
    time.sleep(delay)
    with contextlib.suppress(IndexError, ProcessLookupError):
        os.kill(chance.choice(list(job.ranks().values())), sent)
    verdict = judge(fabmark, job, result)
    if verdict != "ended well":
        print(f"    {fabmark.library}, {sent.name} after {delay:.2f} s: {verdict}", flush=True)
    return verdict


def fill_disk(fabmark: Any, kibibytes: int) -> str:
    Path("small").mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={kibibytes}k", "tmpfs", "small"], check=True)
    try:
        job = fabmark.start("standard", "-o", "small/r.json")
        verdict = judge(fabmark, job, Path("small/r.json"))
        is_whole = Path("small/r.json").exists() and fabmark("show", "small/r.json").status == 0
        if job.process.returncode == 0 and not is_whole:
            return "hid that the disk was full"
        return "left a partial file" if {path.name for path in Path("small").iterdir()} - {"r.json"} else verdict
    finally:
        subprocess.run(["umount", "small"], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    work_in_scratch_folder()
    chance = random.Random(1)
    builds = [Fabmark(library) for library in LIBRARIES]
    disturbed = Counter(disturb(builds[number % 2], chance, number) for number in range(runs))
    often("disturbed runs that end well", disturbed["ended well"], runs)
    filled = Counter(fill_disk(build, size) for build in builds for size in (4, 64, 128))
    often("runs on a full disk that end well", filled["ended well"], filled.total(), detail=", ".join(filled))
    sys.exit(set(disturbed + filled) != {"ended well"})


if __name__ == "__main__":
    main()
