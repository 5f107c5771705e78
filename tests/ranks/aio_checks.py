"""usage: mpirun -n 2 python aio_checks.py mpi|ucx"""

import asyncio
import ctypes
import gc
import itertools
import sys
import threading
import time
import weakref

import numpy as np
import pytest
import uvloop

from fabmark import aio

LARGE = 3_000_000
world = aio.world(sys.argv[1])
other = 1 - world.rank


async def meet(tag=99):
    await asyncio.gather(world.send(b"", other, tag), world.recv(bytearray(), other, tag))


async def moves_any_buffer():
    for size in (0, 1, 5000, LARGE):
        into = np.zeros(size + 1)
        receiving = world.recv(into, tag=3)
        assert await world.send(np.arange(size, dtype=float), other, 3) is None
        assert await receiving == (other, 3, 8 * size)
        assert (into[:-1] == np.arange(size)).all()
    sending = asyncio.create_task(world.send(b"x" * LARGE, dest=other))
    text, got = await world.recv_bytes()
    assert (text, got.source, got.nbytes) == (b"x" * LARGE, other, LARGE)
    await sending


async def refuses_bad_requests():
    with pytest.raises(ValueError, match="no such rank"):
        await world.send(b"", 2)
    with pytest.raises(TypeError, match="buffer protocol"):
        world.send("text", other)
    with pytest.raises(BufferError):
        world.recv(b"read-only")
    with pytest.raises(ValueError, match="contiguous"):
        world.send(np.ones((3, 3)).T, other)
    room = bytearray(LARGE)
    receiving = world.recv(memoryview(room)[:10])
    await world.send(b"x" * LARGE, other)
    with pytest.raises(aio.TooLongError):
        await receiving
    assert not any(room[10:])
    with pytest.raises(RuntimeError, match="already"):
        await receiving


async def rejects_buffers_that_hold_pointers():
    objects = np.array([1, "a"], object)
    nested = np.zeros(2, [("x", "f8"), ("inner", [("y", "O", 2)])])
    without_format = np.zeros(2, [("time", "M8[s]"), ("y", "O")]), np.array(["a"], np.dtypes.StringDType())
    from_ctypes = (ctypes.py_object * 2)(), ctypes.c_char_p(), ctypes.c_wchar_p(), ctypes.pointer(ctypes.c_int())
    for buffer in (objects, nested, memoryview(objects).cast("B"), *without_format, *from_ctypes):
        for operation in (world.send, world.recv):
            with pytest.raises(TypeError, match="Python objects or pointers"):
                operation(buffer, other)
    for dtype in ([("Object", "i4"), ("z", "c16")], "M8[s]", "c8", "U3"):
        expected, actual = np.ones(3, dtype), np.zeros(3, dtype)
        await asyncio.gather(world.send(expected, other), world.recv(actual, other))
        assert (actual == expected).all()


async def refuses_device_memory_that_would_crash():
    class OnDevice:
        def __init__(self):
            self.__cuda_array_interface__ = {"data": (16, False), "shape": (1,), "typestr": "<f8", "version": 3}

    with pytest.raises(aio.CommunicationError, match="copy this array to the host"):
        world.send(OnDevice(), other)


async def loses_nothing_to_cancellation():
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(world.recv(bytearray(1), other, 4), 0.01)
    await meet()
    # This one is cancelled after its message has come.
    unwanted = world.recv(bytearray(1), other, 4)
    await world.send(b"a", other, 4)
    await meet()
    task = asyncio.create_task(unwanted)
    task.cancel()
    await asyncio.wait([task])
    assert (await world.recv_bytes(other, 4))[0] == b"a"

    async def send_all():
        for number in range(300):
            await world.send(ctypes.c_int(number), other, 5)
            await asyncio.sleep(0.0005 * (number % 3))

    sending = asyncio.create_task(send_all())
    numbers = []
    limits = itertools.cycle([0, 0.0002, 0.0005, 0.002])
    while len(numbers) < 300:
        try:
            await asyncio.wait_for(world.recv(number := ctypes.c_int(), other, 5), next(limits))
            numbers.append(number.value)
        except TimeoutError:
            pass
    await sending
    assert numbers == list(range(300))


async def keeps_the_buffer_of_a_send_that_was_given_up():
    array = np.full(LARGE, 7, "u1")
    is_alive = weakref.ref(array)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(world.send(array, other, 6), 0.01)
    del array
    gc.collect()
    assert is_alive() is not None
    await meet()
    assert (await world.recv_bytes(other, 6))[0] == b"\7" * LARGE
    await meet()
    while is_alive() is not None:
        await asyncio.sleep(0.001)


async def lets_other_tasks_run():
    turn = asyncio.get_running_loop().create_future()
    asyncio.get_running_loop().call_later(0.005, turn.set_result, None)
    while not turn.done():
        receiving = world.recv(bytearray(1), world.rank)
        await world.send(b"x", world.rank)
        await receiving


async def lets_other_threads_run():
    """The message is sent only once a thread has computed, which it cannot while the wait holds the GIL."""

    def compute_and_send():
        time.sleep(0.02)
        sum(range(100_000))
        asyncio.run(world.send(b"x", world.rank, 7))

    thread = threading.Thread(target=compute_and_send)
    thread.start()
    await world.recv(bytearray(1), world.rank, 7)
    thread.join()


async def serves_several_loops_at_once():
    async def trade(tag):
        for number in range(200):
            size = LARGE if number % 100 == 0 else 8
            into = bytearray(size)
            await asyncio.gather(world.recv(into, other, tag), world.send(bytes([number]) * size, other, tag))
            assert into[-1] == number

    await asyncio.gather(trade(10), *(asyncio.to_thread(asyncio.run, trade(tag)) for tag in (11, 12)))


async def check_all():
    for check in (
        moves_any_buffer,
        refuses_bad_requests,
        rejects_buffers_that_hold_pointers,
        refuses_device_memory_that_would_crash,
        loses_nothing_to_cancellation,
        keeps_the_buffer_of_a_send_that_was_given_up,
        lets_other_tasks_run,
        lets_other_threads_run,
        serves_several_loops_at_once,
    ):
        await check()
        await meet()


asyncio.run(check_all())
uvloop.run(check_all())

from mpi4py import MPI  # noqa: E402  (MPI is already running)

assert MPI.COMM_WORLD.allreduce(1) == 2
alone = aio.Communicator(sys.argv[1], comm=MPI.COMM_SELF)
assert alone.size == 1
pending = alone.recv(bytearray(1))
alone.close()
with pytest.raises(aio.CommunicationError, match="closed"):
    asyncio.run(pending)

left_at_exit = world.recv(bytearray(1), other, 50), world.send(bytes(LARGE), other, 51)
print("passed")
