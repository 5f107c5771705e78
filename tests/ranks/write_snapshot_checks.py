"""A Dask comm delivers the values that `write` was given. usage: mpirun -n 2 python write_snapshot_checks.py"""

import asyncio

import numpy as np
from distributed.comm import connect, listen
from distributed.protocol import to_serialize
from distributed.protocol.cuda import cuda_deserialize, cuda_serialize
from mpi4py import MPI

from fabmark import _device

WORLD = MPI.COMM_WORLD
SIZES = (100, 20_000, 300_000, 20_000_000)


class FakeDeviceArray:
    """Host memory that has only a CUDA array interface."""

    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__
        self.nbytes = array.nbytes

    def __len__(self):
        return len(self.array)


def make_read_only_view(array):
    view = array.view()
    view.flags.writeable = False
    return view


async def open_comm():
    accepted = asyncio.Queue()
    async with listen("mpi://", accepted.put) as listener:
        addresses = WORLD.allgather(listener.contact_address)
        return await (accepted.get() if WORLD.rank == 0 else connect(addresses[0]))


async def write_and_overwrite(comm, size, wrap):
    array = np.ones(size, "u1")
    await comm.write({"data": to_serialize(wrap(array))})
    array[:] = 2


async def read_and_verify(comm, size):
    assert np.array_equal((await comm.read())["data"], np.ones(size, "u1"))


async def check_receiver_is_blocked(comm, size, wrap):
    if WORLD.rank == 0:
        await write_and_overwrite(comm, size, wrap)
    WORLD.Barrier()
    if WORLD.rank == 1:
        await read_and_verify(comm, size)


async def check_receiver_is_reading(comm, size, wrap):
    await (write_and_overwrite(comm, size, wrap) if WORLD.rank == 0 else read_and_verify(comm, size))


async def check_both_write_first(comm, size, wrap):
    await write_and_overwrite(comm, size, wrap)
    await read_and_verify(comm, size)


async def main():
    _device.allocate = lambda size: FakeDeviceArray(np.empty(size, "u1"))
    cuda_serialize.register(FakeDeviceArray)(lambda value: ({}, [value]))
    # A class of __main__ is pickled by value, so the receiver sees another type.
    cuda_deserialize.register(object)(lambda _header, frames: frames[0].array)
    comm = await open_comm()
    for check in (check_receiver_is_blocked, check_receiver_is_reading, check_both_write_first):
        for size in SIZES:
            for wrap in (np.asarray, make_read_only_view, FakeDeviceArray):
                await check(comm, size, wrap)
                await comm.write("done")
                assert await comm.read() == "done"
    await comm.close()


asyncio.run(main())
print("passed")
