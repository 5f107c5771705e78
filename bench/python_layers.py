"""Measures fabmark.aio and the Dask backend beside raw calls, the sleep(0) technique, UCXX and tcp://."""

import argparse
import json
import sys
from pathlib import Path
from statistics import median
from typing import Any

from harness import LIBRARIES, Cluster, Setup, python_settings, work_in_scratch_folder
from targets import at_least, at_most, note

HERE = Path(__file__).resolve().parent
SIZES = "8,4K,64K,1M,16M"
Times = dict[str, dict[int, float]]


def run(setup: Setup, *words: str | Path, python: str | Path = sys.executable, **how: Any) -> str:
    how["env"] = python_settings(setup.library) | how.get("env", {})
    return str(setup.launch(python, *words, **how).out)


def latencies(setup: Setup, layers: str, sizes: str, **how: Any) -> Times:
    axes = ("--layer", layers, "--sizes", sizes, "--no-probes", "--budget", "150ms", "-o", "r.json")
    run(setup, "-m", "fabmark", "run", "latency", *axes, **how)
    times: Times = {}
    for point in json.loads(Path("r.json").read_text())["points"]:
        times.setdefault(point["layer"], {})[point["bytes"]] = point["time_us"]
    return times


def ratios(times: Times, layer: str, to: str) -> dict[int, float]:
    return {size: times[layer][size] / times[to][size] for size in times[to]}


def judge_asyncio(times: Times, raw: str) -> None:
    ours = f"{raw}-asyncio"
    for size, ratio in ratios(times, ours, raw).items():
        if size < 4096:
            at_most(f"{ours}, {size} B, adds to raw", times[ours][size] - times[raw][size], 0.25, " us")
        else:
            at_most(f"{ours}, {size} B, over raw", ratio, 1.15)


def judge_dask_comm(times: Times) -> None:
    for size, ratio in ratios(times, "dask-tcp", "dask-mpi").items():
        at_least(f"Dask's comm, an array of {size} B: tcp://'s time over ours", ratio, 2.5)


def messages(setup: Setup) -> None:
    layers = "mpi,mpi-asyncio,ucx,ucx-asyncio,mpi4py-sleep"
    times = latencies(setup, layers, SIZES, launcher=setup.bound_pair())
    judge_asyncio(times, "mpi")
    judge_asyncio(times, "ucx")
    at_least("sleep(0) over await, 8 B", ratios(times, "mpi4py-sleep", "mpi-asyncio")[8], 2)
    judge_dask_comm(latencies(setup, "dask-mpi,dask-tcp", f"{SIZES},128M", launcher=setup.bound_pair()))
    print(run(setup, HERE / "asyncio_cost.py", launcher=setup.bound_pair()), end="")


def workload_gains(setup: Setup, launches: int, **how: Any) -> dict[str, float]:
    def seconds(protocol: str) -> dict[str, float]:
        return dict(json.loads(run(setup, HERE / "dask_workloads.py", protocol, ranks=4, **how)))

    pairs = [(seconds("mpi"), seconds("tcp")) for _ in range(launches)]
    return {name: median(tcp[name] / mpi[name] for mpi, tcp in pairs) for name in pairs[0][0]}


def workloads(setup: Setup, launches: int) -> None:
    for (name, gain), target in zip(workload_gains(setup, launches).items(), (2, 1.2, 1, 1), strict=True):
        at_least(f"{name}: tcp://'s time over ours", gain, target)


def against_ucxx(setup: Setup, python: Path) -> None:
    modes = [
        ratios(
            latencies(setup, "ucx-asyncio,ucxx", SIZES, python=python, env={"UCXPY_PROGRESS_MODE": mode}),
            "ucxx",
            "ucx-asyncio",
        )
        for mode in ("thread", "thread-polling", "polling", "blocking")
    ]
    for size in modes[0]:
        at_least(f"UCXX's fastest mode over ours, {size} B", min(mode[size] for mode in modes), 4 if size == 8 else 1)


def across_hosts(setup: Setup, launches: int) -> None:
    """MPI itself runs on TCP here, so there are no targets."""
    cluster = Cluster(4, Path.cwd())
    pair = cluster.launcher(setup.library, ["n1", "n2"])
    for layer, to in (("mpi-asyncio", "mpi"), ("dask-tcp", "dask-mpi")):
        found = ratios(latencies(setup, f"{to},{layer}", SIZES, launcher=pair), layer, to)
        note(f"{layer} over {to}: " + ", ".join(f"{size} B {ratio:.2f}" for size, ratio in found.items()))
    for name, gain in workload_gains(
        setup, launches, launcher=cluster.launcher(setup.library, list(cluster.hosts))
    ).items():
        note(f"{name}: tcp://'s time over ours {gain:.2f}")
    cluster.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="+", default=LIBRARIES)
    parts = ["messages", "workloads", "hosts"]
    parser.add_argument("--parts", nargs="*", choices=parts, default=parts)
    parser.add_argument("--launches", type=int, default=3)
    parser.add_argument("--ucxx", type=Path, help="the python of an environment of the same version, with UCXX")
    arguments = parser.parse_args()
    ucxx = arguments.ucxx and arguments.ucxx.absolute()
    work_in_scratch_folder()
    for setup in map(Setup, arguments.libraries):
        print(setup, flush=True)
        if "messages" in arguments.parts:
            messages(setup)
        if "workloads" in arguments.parts:
            workloads(setup, arguments.launches)
    if ucxx:
        print("openmpi")
        against_ucxx(Setup("openmpi"), ucxx)
    if "hosts" in arguments.parts:
        print("openmpi across namespace hosts", flush=True)
        across_hosts(Setup("openmpi"), arguments.launches)


if __name__ == "__main__":
    main()
