"""Starts and stops a cluster on two ranks, many times. usage: mpirun -n 2 python cluster_cycles.py CYCLES"""

import asyncio
import logging
import sys

from distributed import Client, Scheduler, Worker
from mpi4py import MPI

from fabmark import aio

LOCAL = {"dashboard_address": "127.0.0.1:0", "protocol": "mpi"}
logging.getLogger("distributed").setLevel(logging.WARNING)
world = aio.world()


async def cycle(number):
    if world.rank == 1:
        address, _ = await world.recv_bytes(0)
        async with Worker(address.decode(), nthreads=1, **LOCAL) as worker:
            await worker.finished()
        return
    async with Scheduler(dashboard=False, **LOCAL) as scheduler:
        await world.send(scheduler.address.encode(), 1)
        async with Client(scheduler.address, asynchronous=True) as client:
            assert await client.submit(abs, -number) == number


for number in range(int(sys.argv[1])):
    asyncio.run(cycle(number))
MPI.Finalize()
print("passed")
