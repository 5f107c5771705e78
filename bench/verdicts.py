"""Measures how often compare and ab cry wolf, and how surely and soon ab finds a planted slowdown."""

import argparse
import itertools
import shlex
from pathlib import Path
from statistics import median
from typing import Any

from harness import Job, Outcome, Setup, work_in_scratch_folder
from targets import at_most, often

PLANTED = ("allreduce", 16384, 65536)
# Open MPI's pipelined bcast with 64-byte segments, from 32 KiB to 128 KiB.
RULES = "1\n7\n1\n2\n3\n0 0 0 0\n32768 3 0 64\n131073 0 0 0\n"


def line(setup: Setup, names: list[str], **how: Any) -> str:
    return shlex.join(setup.command(setup.built("bin/fabmark"), "run", *names, **how))


def fabmark(setup: Setup, *words: str) -> Outcome:
    return Job([setup.built("bin/fabmark"), *words, "--format", "json"]).finish(timeout=600)


def regions(outcome: Outcome) -> list[tuple[str, int, int]]:
    return [(found["benchmark"], found["from_bytes"], found["to_bytes"]) for found in outcome.json["regions"]]


def print_false_alarms(what: str, outcomes: list[Outcome]) -> None:
    verdicts = [cell["verdict"] for outcome in outcomes for cell in outcome.json["cells"]]
    called = sum(verdict in ("slower", "faster") for verdict in verdicts)
    detail = (
        f"{verdicts.count('unsure') / len(verdicts):.0%} unsure, median {median(one.seconds for one in outcomes):.1f} s"
    )
    at_most(f"{what}, cells called", 100 * called / len(verdicts), 1, "%", detail)
    often(f"{what}, no exit 1", sum(outcome.status != 1 for outcome in outcomes), len(outcomes), 0.95)


def ab_of_equals(setup: Setup, options: Any) -> None:
    same = line(setup, options.names)
    runs = [fabmark(setup, "ab", "--a", same, "--b", same, "--max-time", "28") for _ in range(options.repeats)]
    print_false_alarms("ab, A = B", runs)


def ab_of_planted(setup: Setup, options: Any) -> None:
    name, low, high = PLANTED
    old, new = (line(setup, options.names, fault=f"slow {name} -1 {low} {high} {by}") for by in (0, 25))
    runs = [fabmark(setup, "ab", "--a", old, "--b", new, "--max-time", "28") for _ in range(options.repeats)]
    often("ab finds 25% planted, with its bounds", sum(regions(run) == [PLANTED] for run in runs), len(runs), 0.95)
    seconds = [run.seconds for run in runs]
    at_most("the longest of those", max(seconds), 30, " s", f"median {median(seconds):.1f} s")


def ab_of_rules_file(setup: Setup, options: Any) -> None:
    if setup.library != "openmpi":
        return
    Path("rules").write_text(RULES)
    tuned = {"OMPI_MCA_coll_tuned_use_dynamic_rules": "1", "OMPI_MCA_coll_tuned_dynamic_rules_filename": "rules"}
    old, new = line(setup, options.names), line(setup, options.names, env=tuned)
    outcome = fabmark(setup, "ab", "--a", old, "--b", new, "--max-time", "28")
    detail = "; ".join(found["message"] for found in outcome.json["regions"])
    often("ab finds a rules file's region alone", int(regions(outcome) == [("bcast", 32768, 131072)]), 1, detail=detail)


def compare_of_equals(setup: Setup, options: Any) -> None:
    files = [f"{number}.json" for number in range(12)]
    for file in files:
        setup.fabmark("-o", file)
    runs = [fabmark(setup, "compare", old, "--vs", new) for old, new in itertools.permutations(files, 2)]
    print_false_alarms("compare, one launch a side, A = B", runs)


def main() -> None:
    parts = {"equal": ab_of_equals, "planted": ab_of_planted, "rules": ab_of_rules_file, "single": compare_of_equals}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="+", default=["openmpi", "mpich"])
    parser.add_argument("--transports", nargs="+", default=["shm"])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--names", nargs="+", default=["bcast", "allreduce", "allgather"], help="what ab runs")
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    work_in_scratch_folder()
    for setup in itertools.starmap(Setup, itertools.product(options.libraries, options.transports)):
        print(setup, flush=True)
        for part in options.parts:
            parts[part](setup, options)


if __name__ == "__main__":
    main()
