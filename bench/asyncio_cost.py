"""The ranks of python_layers.py: what the engine does not measure. usage: mpirun -n 2 python asyncio_cost.py"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from statistics import median
from typing import Any

from distributed.comm import connect, listen
from mpi4py import MPI

from fabmark import aio
from targets import at_least, at_most

world = aio.world()
other = 1 - world.rank
Call = Callable[[], Awaitable[Any]]


async def one_way_us(send: Call, receive: Call, trips: int) -> float:
    first, second = (send, receive) if world.rank == 0 else (receive, send)
    for count in (3, trips):
        start = time.perf_counter()
        for _ in range(count):
            await first()
            await second()
    return (time.perf_counter() - start) / trips / 2 * 1e6


def report(what: str, pairs: list[tuple[float, float]], target: int) -> None:
    if world.rank == 0:
        ours, theirs = map(median, zip(*pairs, strict=True))
        ratio = median(b / a for a, b in pairs)
        at_least(what, ratio, target, detail=f"{ours:.3g} us against {theirs:.3g}")


async def poll(request: MPI.Request) -> None:
    while not request.Test():
        await asyncio.sleep(0)


async def with_receives_pending() -> None:
    comm, out, into, pairs = MPI.COMM_WORLD, bytes(8), bytearray(8), []
    for _ in range(21):
        tasks = [asyncio.create_task(world.recv(bytearray(8), other, tag)) for tag in range(1, 101)]
        await asyncio.sleep(0.005)
        ours = await one_way_us(lambda: world.send(out, other), lambda: world.recv(into, other), 5000)
        for task in tasks:
            task.cancel()
        await asyncio.sleep(0.005)
        requests = [comm.Irecv(bytearray(8), other, tag) for tag in range(1, 101)]
        pollers = [asyncio.create_task(poll(request)) for request in requests]
        theirs = await one_way_us(lambda: poll(comm.Isend(out, other)), lambda: poll(comm.Irecv(into, other, 0)), 50)
        for request in requests:
            request.Cancel()
        await asyncio.wait(pollers)
        pairs.append((ours, theirs))
    report("8 B with 100 receives pending, against sleep(0)", pairs, 25)


async def while_idle() -> None:
    start = time.process_time()
    await asyncio.wait([asyncio.create_task(world.recv(bytearray(8), other, tag)) for tag in range(100)], timeout=3)
    if world.rank == 0:
        at_most("idle with 100 receives pending", 100 * (time.process_time() - start) / 3, 1, "% of a core")


async def open_comm(address: str) -> Any:
    if world.rank == 1:
        return await connect((await world.recv_bytes(0))[0].decode())
    accepted: asyncio.Queue[Any] = asyncio.Queue()
    async with listen(address, accepted.put) as listener:
        await world.send(listener.contact_address.encode(), 1)
        return await accepted.get()


async def small_dict() -> None:
    ours, theirs = await open_comm("mpi://"), await open_comm(f"tcp://{MPI.Get_processor_name()}:0")
    message = {"op": "ping", "key": "x-123", "count": 7}
    pairs = []
    for _ in range(21):
        over_mpi = await one_way_us(lambda: ours.write(message), ours.read, 1000)
        await asyncio.sleep(0.003)
        pairs.append((over_mpi, await one_way_us(lambda: theirs.write(message), theirs.read, 200)))
    report("Dask's comm, a small dict, against tcp://", pairs, 8)
    await theirs.close()


for measure in (with_receives_pending, small_dict, while_idle):
    asyncio.run(measure())
