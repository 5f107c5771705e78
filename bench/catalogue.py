"""Measures `fabmark run all` beside OMB's matching programs."""

import argparse
from pathlib import Path
from statistics import median

from harness import Setup, find_program, omb_figures, work_in_scratch_folder
from targets import at_least, near_one, span

# The machine can be in another state for the two sides of a pair, which a median of few does not outvote.
LAUNCHES = 11
COLLECTIVES = (
    "allgather allgatherv allreduce alltoall alltoallv alltoallw barrier bcast gather gatherv reduce reduce_scatter "
    "reduce_scatter_block scatter scatterv neighbor_allgather neighbor_allgatherv neighbor_alltoall "
    "neighbor_alltoallv neighbor_alltoallw"
)
POINT_TO_POINT = "latency bw bibw mbw_mr multi_lat init"
# OMB's program, and the same in fabmark. Their figures are compared as well.
SAME_DEFINITION = {
    "put_latency": "put-latency",
    "get_latency": "get-latency",
    "put_bw": "put-bandwidth",
    "get_bw": "get-bandwidth",
    "put_bibw": "put-bi-bandwidth --sync pscw",
    "acc_latency": "accumulate-latency --datatype int8",
    "get_acc_latency": "get-accumulate-latency --datatype int8 --sync lock --creation create",
    "latency_persistent": "latency --mode persistent",
    "bw_persistent": "bandwidth --mode persistent",
}


def wall_time(setup: Setup, folder: Path) -> None:
    one_sided = [name for name, ours in SAME_DEFINITION.items() if ours.startswith(("put", "get", "acc"))]
    programs = [*POINT_TO_POINT.split(), *COLLECTIVES.split(), *one_sided, "fop_latency", "cas_latency"]
    ours = setup.fabmark("all")
    theirs = sum(setup.launch(find_program(folder, f"osu_{name}")).seconds for name in programs)
    matching = [
        *["latency", "bandwidth", "bi-bandwidth", "multi-bandwidth", "multi-latency", "init"],
        *COLLECTIVES.split(),
        *(SAME_DEFINITION[name].split()[0] for name in one_sided),
        *("fetch-and-op-latency", "compare-and-swap-latency"),
    ]
    alike = setup.fabmark(*matching).seconds
    detail = f"{len(ours.rows)} points in {ours.seconds:.1f} s; {theirs / alike:.1f}x over their counterparts alone"
    at_least(f"time of OMB's {len(programs)} programs over run all's", theirs / ours.seconds, 5, detail=detail)


def agreement(setup: Setup, folder: Path) -> None:
    for program, arguments in SAME_DEFINITION.items():
        ratios = []
        for _ in range(LAUNCHES):
            theirs = omb_figures(setup.launch(find_program(folder, f"osu_{program}"), "-m", "1:65536").out)
            rows = setup.fabmark(*arguments.split(), "--sizes", "1:64K", "--no-probes").rows
            name = "bandwidth_mb_s" if rows[0]["window"] else "time_rank_mean_us"
            ratios.append(
                median(float(row[name]) / theirs[int(row["bytes"])] for row in rows if int(row["bytes"]) in theirs)
            )
        near_one(f"{arguments} over osu_{program}", median(ratios), detail=span("launches", ratios))


def main() -> None:
    parts = {"time": wall_time, "figures": agreement}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="has the folders openmpi and mpich, with the peers built in each")
    parser.add_argument("--libraries", nargs="+", default=["openmpi", "mpich"])
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    peers = arguments.peers.resolve()
    work_in_scratch_folder()
    for library in arguments.libraries:
        print(library, flush=True)
        for part in arguments.parts:
            parts[part](Setup(library), peers / library)


if __name__ == "__main__":
    main()
