"""Prints the median seconds of x + x.T over CuPy chunks on two workers.

usage: mpirun -n 4 python cupy_transpose_sum.py mpi, or python cupy_transpose_sum.py tcp
"""

import sys
import time
from statistics import median

import cupy
import dask.array as da
from distributed import Client, wait

from fabmark.dask import initialize

SIDE = 16000


def synchronize_device() -> None:
    cupy.cuda.Device().synchronize()


def time_transpose_sum(client: Client, array: da.Array) -> float:
    start = time.perf_counter()
    total = client.persist(array + array.T)
    wait(total)
    client.run(synchronize_device)
    seconds = time.perf_counter() - start
    assert float(client.compute(total[0, -1], sync=True)) == SIDE - 1
    return seconds


def make_chunk(row_start: int, side: int) -> cupy.ndarray:
    """Each element is its row index."""
    return cupy.repeat(cupy.arange(row_start, row_start + side, dtype="f8")[:, None], side, axis=1)


def make_array(client: Client) -> da.Array:
    """Each worker holds half of the rows, so half of the chunks must move."""
    side, workers = SIDE // 4, list(client.nthreads())
    meta = cupy.empty((0, 0))
    futures = [
        [client.submit(make_chunk, row * side, side, workers=workers[row // 2], pure=False) for _ in range(4)]
        for row in range(4)
    ]
    array: da.Array = client.persist(
        da.block([[da.from_delayed(future, (side, side), meta=meta) for future in row] for row in futures])
    )
    wait(array)
    client.run(synchronize_device)
    return array


if __name__ == "__main__":
    if sys.argv[1] == "mpi":
        initialize(worker_options={"memory_limit": 0})
        client = Client()
    else:
        client = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, memory_limit=0)
    with client:
        # The first repetition compiles CuPy's kernels.
        print(median([time_transpose_sum(client, make_array(client)) for _ in range(4)][1:]))
