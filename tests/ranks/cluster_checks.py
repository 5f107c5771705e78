"""Real work on a cluster of the job's ranks. usage: mpirun -n 4 python cluster_checks.py ours|dask-mpi"""

import sys
import time

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, Event, wait

if sys.argv[1] == "ours":
    from fabmark.dask import initialize

    initialize()
else:
    from dask_mpi import initialize

    initialize(protocol="mpi", dashboard=False, dashboard_address="127.0.0.1:0")

client = Client()
client.wait_for_workers(2)
workers = list(client.nthreads())
assert all(address.startswith("mpi://") for address in [client.scheduler.address, *workers])

assert client.gather(client.map(lambda number: number + 1, range(1000))) == list(range(1, 1001))

with pytest.raises(ZeroDivisionError):
    client.submit(lambda: 1 / 0).result()

stuck = client.submit(lambda: Event("go").wait())
stuck.cancel()
assert stuck.cancelled()
Event("go").set()

if sys.argv[1] == "ours":
    # Each of the four shards has 6 MB.
    frame = pd.DataFrame({"key": np.arange(1_500_000), "value": 1.0})
    parts = client.scatter([frame[:750_000], frame[750_000:]])
    shuffled = dd.from_delayed(parts, meta=frame[:0]).shuffle("key", shuffle_method="p2p")
    assert shuffled.map_partitions(lambda part: part.key * part.value).sum().compute() == frame.key.sum()

held = client.submit(np.ones, 1_000_000, workers=workers[0], allow_other_workers=True)
wait(held)
client.retire_workers([workers[0]])
while len(client.nthreads()) > 1:
    time.sleep(0.01)
assert held.result().sum() == 1_000_000
print("passed")
