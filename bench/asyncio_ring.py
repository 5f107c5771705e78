"""The ranks of untuned_layers.py: a ring by await and by sleep(0). usage: mpirun -n N python asyncio_ring.py SIZE..."""

import asyncio
import json
import sys
import time
from statistics import median

from mpi4py import MPI

from fabmark import aio

world = aio.world()
left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
TURNS = 2000 // world.size


async def by_await(out: bytes, into: bytearray) -> None:
    receiving = world.recv(into, left)
    await world.send(out, right)
    await receiving


async def by_sleep(out: bytes, into: bytearray) -> None:
    for request in (MPI.COMM_WORLD.Irecv(into, left), MPI.COMM_WORLD.Isend(out, right)):
        while not request.Test():
            await asyncio.sleep(0)


async def ratio_at(size: int) -> float:
    out, into, seconds = bytes(size), bytearray(size), []
    for turn in (by_await, by_sleep) * 5:
        MPI.COMM_WORLD.Barrier()
        start = time.perf_counter()
        for _ in range(TURNS):
            await turn(out, into)
        seconds.append(MPI.COMM_WORLD.allreduce(time.perf_counter() - start, MPI.MAX))
    return float(median(theirs / ours for ours, theirs in zip(seconds[::2], seconds[1::2], strict=True)))


ratios = {size: asyncio.run(ratio_at(int(size))) for size in sys.argv[1:]}
if world.rank == 0:
    print(json.dumps(ratios))
