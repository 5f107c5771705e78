"""A merge of two dataframes, on a Dask cluster over MPI, checked against the same over TCP.

mpirun -n 4 python merge.py [ROWS]
"""

import sys
import time
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, LocalCluster, wait

from fabmark.dask import initialize

PARTS = 4


def make_part(seed: int, rows: int) -> Any:
    random = np.random.default_rng(seed)
    return pd.DataFrame(
        {"key": random.integers(rows, size=rows // PARTS), "value": random.integers(100, size=rows // PARTS)}
    )


def merge(client: Client, rows: int, method: str = "p2p") -> tuple[tuple[int, int], float]:
    """The result's length and a checksum, and the seconds that it took."""
    left, right = (
        client.persist(dd.from_map(make_part, range(first, first + PARTS), rows=rows)) for first in (0, PARTS)
    )
    wait([left, right])
    start = time.perf_counter()
    merged = client.persist(left.merge(right, on="key", shuffle_method=method, broadcast=False))
    wait(merged)
    seconds = time.perf_counter() - start
    return (len(merged), int((merged.key * merged.value_x + merged.value_y).sum().compute())), seconds


if __name__ == "__main__":
    initialize()
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000
    with Client() as client:
        over_mpi, seconds = merge(client, rows)
    local = LocalCluster(n_workers=2, processes=False, protocol="tcp://", host="127.0.0.1", dashboard_address=None)
    with local, Client(local) as client:
        over_tcp, _ = merge(client, rows)
    assert over_mpi == over_tcp
    print(f"merging {rows} rows with {rows} took {seconds:.2f} s over MPI, and equals the result over TCP")
