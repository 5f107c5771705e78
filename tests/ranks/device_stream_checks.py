"""Device arrays with queued work, on the fake CUDA driver. Rank 0 sends and rank 1 receives."""

import asyncio
import ctypes
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from fabmark import aio

driver = ctypes.CDLL("libcuda.so.1")
world = aio.world()
ARRAY_DEVICE, ARRAY_CONTEXT, OTHER_CONTEXT = 1, 101, 100
# The exported interface, and the stream on which the work is queued.
EXPORTS = [({"version": 0}, 1), ({"version": 2}, 77), ({"version": 3, "stream": 1}, 1)]
EXPORTS += [({"version": 3, "stream": 77}, 77), ({"version": 3, "stream": 2}, 78)]


class DeviceArray:
    def __init__(self, export, stream, is_pool_memory, value):
        self.host = np.zeros(1000, "u1")
        self.__cuda_array_interface__ = self.host.__array_interface__ | export
        address, size = ctypes.c_void_p(self.host.ctypes.data), ctypes.c_size_t(self.host.size)
        driver.queue_fake_fill(address, size, value, ARRAY_DEVICE, ctypes.c_void_p(stream), is_pool_memory)


def get_current_context():
    context = ctypes.c_void_p()
    driver.cuCtxGetCurrent(ctypes.byref(context))
    return context.value


async def check_transfer(export, stream, is_pool_memory, thread_context):
    driver.cuCtxSetCurrent(ctypes.c_void_p(thread_context))
    array = DeviceArray(export, stream, is_pool_memory, value=5 if world.rank == 0 else 9)
    await (world.send(array, 1) if world.rank == 0 else world.recv(array, 0))
    assert get_current_context() == (thread_context or ARRAY_CONTEXT)
    # A fill that is still queued would now overwrite the received data.
    driver.cuCtxSetCurrent(ctypes.c_void_p(ARRAY_CONTEXT))
    driver.cuCtxSynchronize()
    assert (array.host == 5).all(), (export, is_pool_memory, thread_context)


for (export, stream), *conditions in itertools.product(EXPORTS, [False, True], [None, OTHER_CONTEXT]):
    with ThreadPoolExecutor(1) as new_thread:
        new_thread.submit(asyncio.run, check_transfer(export, stream, *conditions)).result()
print("passed")
