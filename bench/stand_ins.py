"""Runs OMB's and IMB's programs, and fabmark under their names."""

import argparse
from pathlib import Path
from statistics import median

from harness import Fabmark, Figures, Outcome, Setup, find_program, omb_figures, work_in_scratch_folder
from peers import OMB_PROGRAMS
from targets import at_least, near_one, note, span


def in_turn(setup: Setup, folder: Path, program: str, launches: int) -> list[list[Outcome]]:
    paths = setup.built("libexec/fabmark") / program, find_program(folder, program)
    return [[setup.launch(path) for path in paths] for _ in range(launches)]


def print_agreement(what: str, ratios: list[float]) -> None:
    near_one(what, median(ratios), detail=span("sizes", ratios))


def against_omb(setup: Setup, folder: Path, launches: int) -> None:
    ours = theirs = 0.0
    for program in OMB_PROGRAMS.values():
        pairs = in_turn(setup, folder, program, launches)
        ours += median(pair[0].seconds for pair in pairs)
        theirs += median(pair[1].seconds for pair in pairs)
        figures = [[omb_figures(outcome.out) for outcome in pair] for pair in pairs]
        print_agreement(f"{program} over OMB's", [median(a[n] / b[n] for a, b in figures) for n in figures[0][1]])
    at_least("the loop over these ends sooner", theirs / ours, 3, detail=f"{ours:.1f} s against {theirs:.1f} s")


def imb_times(setup: Setup, outcome: Outcome) -> Figures:
    rows = Fabmark(setup.library)("show", "-", "--format", "csv", stdin=outcome.out).expect(0).rows
    return {(row["benchmark"], int(row["bytes"])): float(row["time_us"]) for row in rows if row["time_us"]}


def against_imb(setup: Setup, folder: Path, launches: int) -> None:
    pairs = in_turn(setup, folder, "IMB-MPI1", launches)
    figures = [[imb_times(setup, outcome) for outcome in pair] for pair in pairs]
    ratios: dict[str, list[float]] = {}
    for point in figures[0][1]:
        if all(point in side for pair in figures for side in pair):
            ratios.setdefault(point[0], []).append(median(a[point] / b[point] for a, b in figures))
    for benchmark, by_size in ratios.items():
        print_agreement(f"IMB-MPI1's {benchmark} over IMB's", by_size)
    note(f"IMB-MPI1 ends {median(b.seconds / a.seconds for a, b in pairs):.1f}x sooner")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="has the folder mpich, with the peers built in it")
    parser.add_argument("--launches", type=int, default=15)
    arguments = parser.parse_args()
    folder = arguments.peers.resolve() / "mpich"
    work_in_scratch_folder()
    print("mpich")
    against_omb(Setup("mpich"), folder, arguments.launches)
    against_imb(Setup("mpich"), folder, arguments.launches)


if __name__ == "__main__":
    main()
