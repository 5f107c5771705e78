"""The sum of an array and its transpose, on a Dask cluster over MPI, checked against the same over TCP.

mpirun -n 4 python transpose_sum.py [SIDE]
"""

import sys
import time
from typing import Any

import dask.array as da
from distributed import Client, LocalCluster, wait

from fabmark.dask import initialize


def transpose_sum(client: Client, side: int) -> tuple[Any, float]:
    """The sums of the result's rows, and the seconds that the result took."""
    x = client.persist(da.random.default_rng(1).random((side, side), chunks=side // 4))
    wait(x)
    start = time.perf_counter()
    y = client.persist(x + x.T)
    wait(y)
    seconds = time.perf_counter() - start
    return client.compute(y.sum(axis=1), sync=True), seconds


if __name__ == "__main__":
    initialize()
    side = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    with Client() as client:
        over_mpi, seconds = transpose_sum(client, side)
    local = LocalCluster(n_workers=2, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None)
    with local, Client(local) as client:
        over_tcp, _ = transpose_sum(client, side)
    assert (over_mpi == over_tcp).all()
    print(f"x + x.T of {side} x {side} took {seconds:.2f} s over MPI, and equals the result over TCP")
