"""The speed targets of gpu.py. fabmark and its peer are launched alternately."""

import sys
from collections import defaultdict
from collections.abc import Callable
from statistics import median

from gpu_host import ROOT, GpuHost
from harness import Outcome, omb_figures
from targets import at_least, at_most, near_one, note, span

MIB = 1 << 20
Samples = defaultdict[tuple[str, int], list[float]]


def add_samples(samples: Samples, outcome: Outcome, key_column: str = "benchmark") -> None:
    for row in outcome.rows:
        if row["status"] == "ok":
            samples[row[key_column], int(row["bytes"])].append(float(row["time_us"]))


def compute_ratios(name: str, measured: Samples, reference: Samples) -> list[float]:
    return [median(measured[key]) / median(times) for key, times in reference.items() if key[0] == name]


def measure_validation_speed(host: GpuHost) -> None:
    host.require_real_gpu()
    speedup = float(host.launch(host.build_directory / "bench/gpu_check", rank_count=1).out)
    at_least("validation time on the host over that on the device", speedup, 10)


def compare_copies_with_bare_loop(host: GpuHost) -> None:
    host.require_real_gpu()
    sizes = [str(size) for size in (8, 65536, MIB, 64 * MIB)]
    measured, reference = Samples(list), Samples(list)
    for _ in range(host.launch_count):
        add_samples(measured, host.run_fabmark(f"gpu-copies --sizes {','.join(sizes)}", rank_count=1))
        bare_loop = host.launch(host.build_directory / "bench/bare_copy_loop", *sizes, rank_count=1)
        for name, size, time_us in map(str.split, bare_loop.out.splitlines()):
            reference[name, int(size)].append(float(time_us))
    for name in ("copy-to-device", "copy-to-host", "copy-on-device"):
        ratios = compute_ratios(name, measured, reference)
        near_one(f"{name} time over a bare loop's", median(ratios), 0.02, span("sizes", ratios))


def compare_staging_with_its_legs(host: GpuHost) -> None:
    axes = "--memory pinned,cuda --layer mpi,mpi-staged --sizes 64MiB --budget 100ms --no-probes"
    host.require_real_gpu()
    rows = host.run_fabmark(f"bandwidth copy-to-device copy-to-host {axes}").rows
    rates = {(row["layer"], row["memory"]): float(row["bandwidth_mb_s"]) for row in rows if row["status"] == "ok"}
    slowest = min(rates["mpi", "pinned"], rates["cuda", "pinned:cuda"], rates["cuda", "cuda:pinned"])
    detail = ", ".join(f"{layer} {memory} {rate / 1000:.1f} GB/s" for (layer, memory), rate in rates.items())
    percent = 100 * rates["mpi-staged", "cuda"] / slowest
    at_least("staged bandwidth at 64 MiB", percent, 80, "% of its slowest leg", detail)


def compare_with_omb(host: GpuHost) -> None:
    latency_program, bandwidth_program = host.find_peer("osu_latency"), host.find_peer("osu_bw")
    measured, reference, speedups = Samples(list), Samples(list), []
    for _ in range(host.launch_count):
        run = host.run_fabmark("latency bandwidth --memory cuda")
        add_samples(measured, run)
        latency, bandwidth = (host.launch(program, "D", "D") for program in (latency_program, bandwidth_program))
        speedups.append((latency.seconds + bandwidth.seconds) / run.seconds)
        for size, time_us in omb_figures(latency.out).items():
            reference["latency", size].append(time_us)
        for size, rate in omb_figures(bandwidth.out).items():
            reference["bandwidth", size].append(size / rate)
        if host.gpu_count < 2:
            break  # on a shared GPU, one pass of OMB takes most of the step's timeout
    for name in ("latency", "bandwidth"):
        ratios = compute_ratios(name, measured, reference)
        near_one(f"{name}, time of a message over OMB's D D", median(ratios), 0.05, span("sizes", ratios))
    at_least("OMB's wall time over fabmark's", median(speedups), 5)


def compare_with_nccl_tests(host: GpuHost) -> None:
    programs = {"allreduce": "all_reduce_perf", "allgather": "all_gather_perf", "sendrecv": "sendrecv_perf"}
    paths = {name: host.find_peer(program) for name, program in programs.items()}
    measured, reference = Samples(list), Samples(list)
    run = host.run_fabmark(f"{' '.join(programs)} --layer nccl --memory cuda --queue-depth 20 --sizes 1MiB,4MiB")
    add_samples(measured, run)
    peer_seconds = 0.0
    for name, path in paths.items():
        # nccl-tests' size for allgather is the sum of both ranks' blocks.
        block_count = 2 if name == "allgather" else 1
        outcome = host.launch(path, "-b", f"{block_count}M", "-e", f"{4 * block_count}M", "-f", "4")
        peer_seconds += outcome.seconds
        for cells in map(str.split, outcome.out.splitlines()):
            if cells and cells[0].isdigit():
                reference[name, int(cells[0]) // block_count].append(float(cells[5]))
        ratios = compute_ratios(name, measured, reference)
        near_one(f"queued {name} time over nccl-tests'", median(ratios), 0.03, span("sizes", ratios))
    at_least("nccl-tests' wall time over fabmark's", peer_seconds / run.seconds, 2)


def compare_await_with_raw_mpi(host: GpuHost) -> None:
    host.require_real_gpu("cupy", "fabmark")
    sizes = (64 << 10, MIB, 16 * MIB)
    arguments = f"run latency --layer mpi,mpi-asyncio --memory cuda --sizes {','.join(map(str, sizes))} --format csv"
    times = Samples(list)
    add_samples(times, host.run_python("bench/cupy_layers.py", *arguments.split(), "--budget", "200ms"), "layer")
    for size in sizes:
        awaited, raw = times["mpi-asyncio", size][0], times["mpi", size][0]
        detail = f"{awaited:.1f} and {raw:.1f} us"
        at_most(f"await ping-pong of {size >> 10} KiB CuPy arrays over raw MPI", awaited / raw, 1.15, detail=detail)


def compare_dask_with_tcp(host: GpuHost) -> None:
    host.require_real_gpu("cupy", "fabmark", "distributed")
    script = ROOT / "bench/cupy_transpose_sum.py"
    over_mpi = float(host.launch(sys.executable, script, "mpi", rank_count=4).out)
    over_tcp = float(host.launch(sys.executable, script, "tcp", rank_count=1, settings=UNBOUND).out)
    note(f"transpose sum of CuPy arrays: {over_mpi:.3f} s over mpi://, {over_tcp:.3f} s over tcp://")
    at_least("transpose sum of CuPy arrays, time over tcp:// by that over mpi://", over_tcp / over_mpi, 3)


# The TCP cluster's workers are children of one rank, and must not inherit its binding to one core.
UNBOUND = {"OMPI_MCA_hwloc_base_binding_policy": "none", "PRTE_MCA_hwloc_default_binding_policy": "none"}
TARGET_STEPS: dict[str, Callable[[GpuHost], None]] = {
    "target-validation": measure_validation_speed,
    "target-copies": compare_copies_with_bare_loop,
    "target-staging": compare_staging_with_its_legs,
    "target-await": compare_await_with_raw_mpi,
    "target-dask": compare_dask_with_tcp,
    "target-nccl-tests": compare_with_nccl_tests,
    "target-omb": compare_with_omb,
}
