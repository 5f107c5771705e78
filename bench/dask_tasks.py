"""The ranks of untuned_layers.py: a tree of small tasks. usage: mpirun -n N python dask_tasks.py mpi|tcp"""

import sys
import time
from statistics import median

import dask.config
import numpy as np
from dask_mpi import initialize
from distributed import Client
from mpi4py import MPI


def add_up(client: Client) -> float:
    start = time.perf_counter()
    parts = client.map(np.ones, [8751] * 256, pure=False)
    while len(parts) > 1:
        parts = client.map(np.add, parts[: len(parts) // 2], parts[len(parts) // 2 :])
    assert parts[0].result()[0] == 256
    return time.perf_counter() - start


dask.config.set({"distributed.worker.profile.enabled": False})
initialize(protocol=sys.argv[1], dashboard=False, dashboard_address="127.0.0.1:0", memory_limit=0)
client = Client()
client.wait_for_workers(MPI.COMM_WORLD.size - 2)
print(median(add_up(client) for _ in range(5)))
