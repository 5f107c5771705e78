"""Times the command line and the drop-in names beside OMB at odd sizes and rank counts, and on many points."""

import argparse
from pathlib import Path
from statistics import median

from harness import LIBRARIES, Setup, find_program, work_in_scratch_folder
from targets import at_least, at_most

BENCHMARKS = {"latency": "osu_latency", "bandwidth": "osu_bw", "bcast": "osu_bcast", "alltoall": "osu_alltoall"}
# The ranks, the transport, and the largest of the sizes 3, 6, 12 and so on.
CASES = ((2, "shm", 786432), (2, "tcp", 786432), (3, "shm", 786432), (5, "shm", 786432), (64, "shm", 96))


def beside_omb(setup: Setup, folder: Path, ranks: int, largest: int) -> None:
    # OMB's programs for a pair take only two ranks.
    chosen = BENCHMARKS if ranks == 2 else {name: BENCHMARKS[name] for name in ("bcast", "alltoall")}
    sizes = f"3:{largest}"

    def loop(*paths: Path) -> float:
        return sum(float(setup.peer(path, "-m", sizes, ranks=ranks).seconds) for path in paths)

    run = setup.fabmark(*chosen, "--sizes", sizes, ranks=ranks).seconds
    theirs = loop(*(find_program(folder, program) for program in chosen.values()))
    drop_in = loop(*(setup.built("libexec/fabmark") / program for program in chosen.values()))
    start_up = setup.peer(find_program(folder, "osu_hello"), ranks=ranks).seconds
    case = f"{setup.transport}, {ranks} ranks, {sizes}"
    detail = f"{run:.1f} s against {theirs:.1f} s; an empty launch takes {start_up:.2f} s"
    at_least(f"{case}: OMB's time over run's", theirs / run, 5, detail=detail)
    at_least(f"{case}: over the drop-in names'", theirs / drop_in, 3, detail=f"{drop_in:.1f} s")


def many_points(setup: Setup) -> None:
    def seconds_a_point(step: int) -> float:
        outcome = setup.fabmark("latency", "allreduce", "--sizes", f"4:40000:+{step}")
        return float(outcome.seconds / len(outcome.rows))

    ratio = median(seconds_a_point(40) / seconds_a_point(400) for _ in range(3))
    at_most("a point's time among 2,000 over that among 200", ratio, 1.2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="has the folders openmpi and mpich, with OMB built in each")
    parser.add_argument("--libraries", nargs="+", default=LIBRARIES)
    arguments = parser.parse_args()
    peers = arguments.peers.resolve()
    work_in_scratch_folder()
    for library in arguments.libraries:
        print(library)
        for ranks, transport, largest in CASES:
            beside_omb(Setup(library, transport), peers / library, ranks, largest)
        many_points(Setup(library))


if __name__ == "__main__":
    main()
