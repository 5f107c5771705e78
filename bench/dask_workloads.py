"""The ranks of python_layers.py: whole workloads. usage: mpirun -n 4 python dask_workloads.py mpi|tcp"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import dask.config
import numpy as np
from dask_mpi import initialize
from distributed import Client, wait

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples"))
from merge import merge
from transpose_sum import transpose_sum


def move(client: Client) -> float:
    """512 MiB from one worker to the other."""
    source, target = client.nthreads()
    blocks = [client.submit(np.ones, 2**21, workers=source, pure=False) for _ in range(32)]
    wait(blocks)
    start = time.perf_counter()
    client.submit(len, blocks, workers=target, pure=False).result()
    return time.perf_counter() - start


def on_empty_workers(client: Client, workload: Callable[[], float]) -> float:
    while any(client.has_what().values()):
        time.sleep(0.02)
    return workload()


dask.config.set({"distributed.worker.profile.enabled": False})
initialize(protocol=sys.argv[1], dashboard=False, dashboard_address="127.0.0.1:0", memory_limit=0)
client = Client()
client.wait_for_workers(2)
client.upload_file(sys.modules["merge"].__file__)
workloads: dict[str, Callable[[], float]] = {
    "moving 512 MiB": lambda: move(client),
    "the transpose sum": lambda: transpose_sum(client, 8000)[1],
    "a merge by tasks": lambda: merge(client, 4_000_000, "tasks")[1],
    "a merge by p2p": lambda: merge(client, 4_000_000)[1],
}
seconds = {name: median(on_empty_workers(client, workload) for _ in range(5)) for name, workload in workloads.items()}
print(json.dumps(seconds))
