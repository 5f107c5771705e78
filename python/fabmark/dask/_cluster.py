"""Makes a Dask cluster of the job's ranks."""

import asyncio
import atexit
import contextlib
import sys
from typing import Any

import dask.config
from distributed import Scheduler, Worker, default_client

from fabmark._native import PostOffice
from fabmark.dask._job import this_job

SCHEDULER_RANK = 0
CLIENT_RANK = 1
SCHEDULER_PORT = 8786
CONTROL_BOX = 0
# Dask's servers always speak HTTP as well, and would do so to the whole network.
LOCAL_HTTP = {"dashboard_address": "127.0.0.1:0"}


def initialize(
    nthreads: int = 1, scheduler_options: dict[str, Any] | None = None, worker_options: dict[str, Any] | None = None
) -> None:
    """Rank 0 becomes the scheduler, and those from 2 on workers; they exit when the cluster ends.

    On rank 1 it returns once all workers have joined. `Client()` then connects, and the cluster ends with the program.
    """
    job = this_job()
    office = job.opening.result()
    if job.size < 3:
        raise RuntimeError(
            f"a Dask cluster needs 3 ranks, for a scheduler, a client and a worker, and this job has {job.size}; "
            "start it as `mpirun -n 4 python PROGRAM`"
        )
    address = str(job.location_of(SCHEDULER_RANK, SCHEDULER_PORT))
    dask.config.set(scheduler_address=address)
    office.open_box(CONTROL_BOX)
    if job.rank == CLIENT_RANK:
        asyncio.run(_await_word(office))
        atexit.register(_end_cluster, office)
        return
    if job.rank == SCHEDULER_RANK:
        asyncio.run(_schedule(office, job.size - 2, LOCAL_HTTP | (scheduler_options or {})))
    else:
        asyncio.run(_work(address, {"name": job.rank, "nthreads": nthreads} | LOCAL_HTTP | (worker_options or {})))
    sys.exit()


async def _await_word(office: PostOffice) -> None:
    await office.take(CONTROL_BOX)


async def _schedule(office: PostOffice, workers: int, options: dict[str, Any]) -> None:
    options = {"protocol": "mpi", "port": SCHEDULER_PORT, **options}
    async with Scheduler(**options) as scheduler:
        while len(scheduler.workers) < workers:
            await asyncio.sleep(0.005)
        office.post(CLIENT_RANK, CONTROL_BOX, CONTROL_BOX, ())
        ends = [asyncio.create_task(_await_word(office)), asyncio.create_task(scheduler.finished())]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        # The workers go first, so that none takes the scheduler's end for a fault.
        for address in list(scheduler.workers):
            scheduler.close_worker(address)
        while scheduler.workers and not ends[1].done():
            await asyncio.sleep(0.005)


async def _work(address: str, options: dict[str, Any]) -> None:
    async with Worker(address, **options) as worker:
        await worker.finished()


def _end_cluster(office: PostOffice) -> None:
    with contextlib.suppress(ValueError):  # there is none
        default_client().close()
    office.post(SCHEDULER_RANK, CONTROL_BOX, CONTROL_BOX, ())
