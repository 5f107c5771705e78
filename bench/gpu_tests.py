"""The correctness steps of gpu.py. fabmark validates the data of every point that it measures."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from gpu_host import UCX_PML_SETTINGS, GpuHost, require_modules
from targets import note

QUICK_RUN = "--sizes 0,8,1000,64KiB,4MiB --budget 1ms --precision 20% --no-probes --timeout 20"


def check_run(arguments: str, host: GpuHost, settings: dict[str, str] | None = None) -> None:
    # A full window of GPU memory takes longer, and tests nothing more.
    window = "" if arguments.startswith("gpu-copies") else "--window 4"
    rows = host.run_fabmark(f"{arguments} {window} {QUICK_RUN}", settings=settings).rows
    counts = Counter(row["status"].partition(":")[0] for row in rows)
    assert counts["ok"] > 0, "no point was measured"
    note(", ".join(f"{count} points {status}" for status, count in counts.items()))


def check_gpu_aware_run(arguments: str, settings: dict[str, str], host: GpuHost) -> None:
    host.require_real_gpu()
    check_run(arguments, host, settings)


def check_arrays(interface: str, library: str, host: GpuHost, *arguments: str) -> None:
    host.require_real_gpu(library, "fabmark", "distributed")
    rank_count = 4 if interface == "dask" else 2
    outcome = host.run_python("tests/ranks/gpu_array_checks.py", interface, library, *arguments, rank_count=rank_count)
    assert "passed" in outcome.out


def check_python_package(host: GpuHost) -> None:
    """On host memory, so that it also runs where the GPU is fake."""
    require_modules("numpy", "fabmark", "distributed")
    assert "equals the result over TCP" in host.run_python("examples/transpose_sum.py", "400", rank_count=4).out


TEST_STEPS: dict[str, Callable[[GpuHost], None]] = {
    "copies": partial(check_run, "gpu-copies --buffers hot,cold"),
    "staged": partial(check_run, "all --layer mpi-staged --memory cuda,cuda:host,pinned:cuda"),
    "staged-managed": partial(check_run, "standard --layer mpi-staged --memory managed --residency device,host"),
    "mpi": partial(check_gpu_aware_run, "all --memory cuda,host:cuda,pinned", {}),
    "mpi-managed": partial(check_gpu_aware_run, "standard --memory managed --residency device,host", {}),
    "mpi-over-ucx": partial(check_gpu_aware_run, "standard --memory cuda", UCX_PML_SETTINGS),
    "coroutines": partial(check_gpu_aware_run, "latency bandwidth --memory cuda --layer mpi-coro,ucx,ucx-coro", {}),
    "nccl": partial(check_run, "pt2pt collectives --layer nccl --memory cuda"),
    "cupy-asyncio": lambda host: check_arrays("asyncio", "cupy", host, "mpi"),
    "cupy-asyncio-ucx": lambda host: check_arrays("asyncio", "cupy", host, "ucx"),
    "torch-asyncio": lambda host: check_arrays("asyncio", "torch", host, "mpi"),
    "cupy-dask": partial(check_arrays, "dask", "cupy"),
    "torch-dask": partial(check_arrays, "dask", "torch"),
}
FAKE_GPU_STEPS: dict[str, Callable[[GpuHost], None]] = {"python-package": check_python_package}
