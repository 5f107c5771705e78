"""Measures wall time, spread and figures beside OMB and IMB, and latency beside a bare loop."""

import argparse
import itertools
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median, stdev

from harness import Figures, Setup, find_program, omb_figures, work_in_scratch_folder
from targets import at_least, at_most, near_one, span

OMB_PROGRAMS = {
    "latency": "osu_latency",
    "bandwidth": "osu_bw",
    "bi-bandwidth": "osu_bibw",
    "multi-bandwidth": "osu_mbw_mr",
    "bcast": "osu_bcast",
    "allreduce": "osu_allreduce",
    "alltoall": "osu_alltoall",
    "allgather": "osu_allgather",
    "gather": "osu_gather",
}
IMB_DEFAULTS = (
    "latency pingping sendrecv exchange allreduce reduce reduce-scatter reduce-scatter-block allgather allgatherv "
    "gather gatherv scatter scatterv alltoall alltoallv bcast barrier"
)


@dataclass
class Launches:
    seconds: list[float] = field(default_factory=list)
    figures: list[Figures] = field(default_factory=list)

    def columns(self) -> list[list[float]]:
        return [[launch[point] for launch in self.figures] for point in self.figures[0]]

    def spread(self) -> float:
        """The coefficient of variation between launches, median over points."""
        return median(stdev(values) / mean(values) for values in self.columns())

    def usual_spread(self) -> float:
        """The same without the launches that met another state of the machine."""
        return median(median(abs(value / median(values) - 1) for value in values) for values in self.columns())


def run_omb(setup: Setup, folder: Path, into: Launches) -> None:
    figures: Figures = {}
    seconds = 0.0
    for benchmark, program in OMB_PROGRAMS.items():
        # OMB sums MPI_CHAR unless told otherwise, which MPI does not define.
        options = ["-T", "mpi_float"] if benchmark == "allreduce" else []
        outcome = setup.peer(find_program(folder, program), *options)
        seconds += outcome.seconds
        figures |= {(benchmark, size): figure for size, figure in omb_figures(outcome.out).items()}
    into.seconds.append(seconds)
    into.figures.append(figures)


def run_fabmark(setup: Setup, *arguments: str, time: str) -> tuple[Figures, float]:
    outcome = setup.fabmark(*arguments)
    figures = {
        (row["benchmark"], int(row["bytes"])): float(row["bandwidth_mb_s" if row["window"] else time])
        for row in outcome.rows
    }
    return figures, outcome.seconds


def print_agreement(ours: list[Figures], theirs: list[Figures]) -> None:
    for benchmark in OMB_PROGRAMS:
        points = [point for point in ours[0] if point[0] == benchmark]
        launches = [[a[point] / b[point] for point in points] for a, b in zip(ours, theirs, strict=True)]
        ratios = [median(size) for size in zip(*launches, strict=True)]
        close = sum(abs(ratio - 1) <= 0.05 for ratio in ratios)
        detail = f"{close} of {len(ratios)} sizes within 5%, {span('launches', [median(one) for one in launches])}"
        near_one(f"{benchmark} over OMB's", median(ratios), detail=detail)


def against_omb(setup: Setup, folder: Path, launches: int) -> None:
    ours, theirs = Launches(), Launches()
    as_omb = []
    for _ in range(launches):
        figures, seconds = run_fabmark(setup, *OMB_PROGRAMS, time="time_us")
        ours.figures.append(figures)
        ours.seconds.append(seconds)
        run_omb(setup, folder, theirs)
        as_omb.append(run_fabmark(setup, *OMB_PROGRAMS, "--start", "barrier", time="time_rank_mean_us")[0])
    print_speed("OMB's nine programs", ours.seconds, theirs.seconds, target=5)
    detail = (
        f"{ours.spread():.1%} against {theirs.spread():.1%}, "
        f"or by median deviation {ours.usual_spread():.1%} against {theirs.usual_spread():.1%}"
    )
    at_most(f"spread between {launches} launches over OMB's", ours.spread() / theirs.spread(), 0.5, detail=detail)
    print_agreement(as_omb, theirs.figures)


def against_imb(setup: Setup, folder: Path, launches: int) -> None:
    ours, theirs = [], []
    for _ in range(min(launches, 3)):
        ours.append(setup.fabmark(*IMB_DEFAULTS.split(), "--sizes", "0,1:4MiB").seconds)
        theirs.append(setup.peer(find_program(folder, "IMB-MPI1")).seconds)
    print_speed("IMB-MPI1's default list", ours, theirs, target=2)


def against_bare_loop(setup: Setup, _folder: Path, launches: int) -> None:
    ratios = []
    for _ in range(launches):
        outcome = setup.launch(setup.built("bench/bare_loop"))
        ratios.append(float(outcome.rows[0]["time_us"]) / float(outcome.out.rsplit(",", 1)[1]))
    near_one("8 B latency over a bare loop's", median(ratios), 0.02)


def print_speed(peer: str, ours: list[float], theirs: list[float], target: int) -> None:
    ratio = median(b / a for a, b in zip(ours, theirs, strict=True))
    at_least(f"time of {peer} over ours", ratio, target, detail=f"{median(theirs):.1f} s against {median(ours):.2f} s")


def main() -> None:
    parts = {"omb": against_omb, "imb": against_imb, "bare": against_bare_loop}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="has the folders openmpi and mpich, with the peers built in each")
    parser.add_argument("--libraries", nargs="+", default=["openmpi", "mpich"])
    parser.add_argument("--transports", nargs="+", default=["shm", "tcp"])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--launches", type=int, default=10)
    arguments = parser.parse_args()
    peers = arguments.peers.resolve()
    work_in_scratch_folder()
    for setup in itertools.starmap(Setup, itertools.product(arguments.libraries, arguments.transports)):
        print(setup, flush=True)
        for part in arguments.parts:
            parts[part](setup, peers / setup.library, arguments.launches)


if __name__ == "__main__":
    main()
