"""Times the C++ library, asyncio and Dask at odd sizes, over TCP, and among up to 64 ranks."""

import json

from coroutines import library_cost
from harness import LIBRARIES, Fabmark, Job, Setup, work_in_scratch_folder
from python_layers import HERE, judge_asyncio, judge_dask_comm, latencies, run
from targets import note

ODD_SIZES = (13, 70001, 3000017)


def costs_over_raw(rows: list[dict[str, str]]) -> dict[str, float]:
    raw = {row["bytes"]: float(row["time_us"]) for row in rows if row["layer"] == "mpi"}
    return {row["bytes"]: float(row["time_us"]) / raw[row["bytes"]] for row in rows if row["layer"] != "mpi"}


def pair(setup: Setup) -> None:
    library_cost(setup, *ODD_SIZES)
    sizes = ",".join(map(str, ODD_SIZES))
    judge_asyncio(latencies(setup, "mpi,mpi-asyncio", sizes, launcher=setup.bound_pair()), "mpi")
    for name in ("bandwidth", "bi-bandwidth"):
        rows = setup.fabmark(name, "--layer", "mpi,mpi-coro", "--sizes", sizes, "--budget", "100ms").rows
        for size, cost in costs_over_raw(rows).items():
            note(f"{name}, {size} B: coroutines over raw {cost:.2f}x")
    if setup.transport == "shm":
        judge_dask_comm(latencies(setup, "dask-mpi,dask-tcp", sizes, launcher=setup.bound_pair()))


def ring(setup: Setup, ranks: int) -> None:
    axes = ("sendrecv", "--sizes", "13,70001", "--no-probes")
    rows = setup.fabmark(*axes, ranks=ranks).rows
    # Without the preload that makes raw MPICH yield, since the coroutines do so themselves.
    launch = [*Fabmark(setup.library).launcher(ranks), setup.built("bin/fabmark"), "run", "--format", "csv"]
    rows += Job([*launch, *axes, "--layer", "mpi-coro"]).finish(timeout=300).expect(0).rows
    gains = json.loads(run(setup, HERE / "asyncio_ring.py", "13", "70001", ranks=ranks))
    for size, cost in costs_over_raw(rows).items():
        note(f"ring of {ranks}, {size} B: coroutines over raw {cost:.2f}x, sleep(0) over await {gains[size]:.2f}x")


def cluster(setup: Setup, ranks: int) -> None:
    mpi, tcp = (float(run(setup, HERE / "dask_tasks.py", protocol, ranks=ranks)) for protocol in ("mpi", "tcp"))
    note(f"Dask on {ranks} ranks, small tasks: {mpi:.2f} s, tcp://'s time over ours {tcp / mpi:.2f}x")


def main() -> None:
    work_in_scratch_folder()
    for library in LIBRARIES:
        for setup in (Setup(library, "tcp"), Setup(library)):
            print(setup)
            pair(setup)
        for ranks in (3, 5, 64):
            ring(setup, ranks)
        for ranks in (5, 16):
            cluster(setup, ranks)


if __name__ == "__main__":
    main()
