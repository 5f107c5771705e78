"""What Dask expects of any comm, and what MPI makes hard. usage: mpirun -n 1 python comm_checks.py FUNCTION"""

import asyncio
import contextlib
import gc
import sys
import weakref

import numpy as np
import pytest
from distributed import Client, Nanny, Scheduler
from distributed.comm import CommClosedError, connect, get_address_host, get_address_host_port, listen
from distributed.comm.registry import get_backend
from distributed.protocol import Serialized, dask_serialize, to_serialize
from distributed.protocol.cuda import cuda_deserialize, cuda_serialize

from fabmark import _device, aio


@contextlib.asynccontextmanager
async def pair(address="mpi://", **options):
    accepted = asyncio.Queue()
    async with listen(address, accepted.put, **options) as listener:
        client = await connect(listener.contact_address)
        yield client, await accepted.get()


async def carries(client, server, value):
    assert await client.write({"data": value}) > 0
    return (await server.read())["data"]


async def has_addresses():
    async with pair() as (client, server):
        assert client.peer_address == server.local_address
        assert client.local_address == server.peer_address
        assert get_address_host(client.peer_address) == get_address_host_port(client.peer_address)[0]
        assert client.same_host
        assert client.peer_address in repr(client)
        await client.close()
        assert "closed" in repr(client)


async def carries_any_number_of_frames_in_order():
    async with pair() as (client, server):
        arrays = [np.full(size, size % 251, "u1") for size in [*range(0, 3000, 3), 16384, 16385, 70_000_000]]
        await client.write([to_serialize(array) for array in arrays])
        await client.write("after")
        got = await server.read()
        assert all(np.array_equal(a, b) and b.flags.writeable for a, b in zip(arrays, got, strict=True))
        assert await server.read() == "after"
        strided = np.arange(100_000).reshape(100, -1).T[::2]
        assert np.array_equal(await carries(client, server, to_serialize(strided)), strided)


async def carries_arrays_as_tcp_does():
    def traits(array):
        return type(array), array.dtype, array.shape, array.flags.f_contiguous, array.flags.writeable, array.tobytes()

    read_only = np.ones(3)
    read_only.flags.writeable = False
    square = np.arange(40_000).reshape(200, 200)
    arrays = [
        np.array(2.5),
        np.zeros((0, 3)),
        square,
        square.T,
        square.astype(">f4"),
        square > 9,
        square * 1j,
        read_only,
    ]
    arrays += [square.astype("M8[s]"), np.ma.masked_less(square, 5), np.zeros(2, "i4,f8"), np.array(["a", "bc"])]
    async with pair() as over_mpi, pair("tcp://127.0.0.1") as over_tcp:
        for array in arrays:
            ours, theirs = [await carries(*ends, to_serialize(array)) for ends in (over_mpi, over_tcp)]
            assert traits(ours) == traits(theirs)
        for value in ([1, (2, b"x")], {1: None, ("a", 0): 2.5}, {3}, to_serialize(2**70), "", [to_serialize({"a": 1})]):
            assert await carries(*over_mpi, value) == await carries(*over_tcp, value)
        await over_tcp[0].close()
        await over_tcp[1].close()


async def gives_each_array_its_own_memory():
    async with pair() as (client, server):
        first, second = await carries(client, server, [to_serialize(np.ones(100_000)) for _ in range(2)])
        owner = first
        while (base := getattr(owner, "base", getattr(owner, "obj", None))) is not None:
            owner = base
        is_alive = weakref.ref(owner)
        del first, owner
        await carries(client, server, 1)
        gc.collect()
        assert is_alive() is None
        assert second.all()


async def leaves_frames_serialised_if_asked():
    async with pair(deserialize=False) as (client, server):
        kept = await carries(client, server, to_serialize(np.arange(9000)))
        assert isinstance(kept, Serialized)
        assert np.array_equal(await carries(server, client, kept), np.arange(9000))


async def notices_a_close():
    async with pair() as (client, server):
        await client.write(to_serialize(np.ones(1_000_000)))
        await client.close()
        assert (await server.read()).sum() == 1_000_000
        while not server.closed():
            await asyncio.sleep(0.001)
        for comm in (client, server):
            with pytest.raises(CommClosedError):
                await comm.read()
            with pytest.raises(CommClosedError):
                await comm.write({})
    async with pair() as (client, server):
        assert not server.closed()
        client.abort()
        assert not server.closed(), "the answer changed within one turn of the loop"
        await asyncio.sleep(0)
        assert server.closed()
    for end in ("abort", "cancel", "collect"):
        accepted = asyncio.Queue()
        async with listen("mpi://", accepted.put) as listener:
            client = await connect(listener.contact_address)
            waiting = asyncio.create_task((await accepted.get()).read())
        if end == "abort":
            client.abort()
        elif end == "cancel":
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.read(), 0.01)
        del client
        gc.collect()
        with pytest.raises(CommClosedError):
            await waiting


async def drops_what_a_closed_comm_is_sent():
    async with pair() as (client, server):
        await client.write(to_serialize(np.ones(1_000_000)))
        server.abort()
        await asyncio.wait_for(client.close(), 20)


async def reports_a_broken_message():
    class Broken:
        def __reduce__(self):
            return exec, ("raise EOFError",)

    async with pair() as (client, server):
        await client.write({"x": to_serialize(Broken())})
        with pytest.raises(CommClosedError):
            await server.read()


async def rejects_frames_that_hold_pointers():
    class Container:
        def __init__(self, frame):
            self.frame = frame

    dask_serialize.register(Container)(lambda container: ({}, [container.frame]))
    objects = np.array([1, "a"], object)
    async with pair() as (client, server):
        for frame in (objects, memoryview(objects), np.zeros(10_000, "i4,O")):
            with pytest.raises(TypeError, match="Python objects or pointers"):
                await client.write(to_serialize(Container(frame)))
        assert list(await carries(client, server, to_serialize(objects))) == [1, "a"]


async def serves_many_clients_and_listeners():
    async def echo(comm):
        await comm.write(await comm.read())
        await comm.close()

    async def ask(number):
        comm = await connect(listeners[number % 50].contact_address)
        await comm.write(number)
        return await comm.read()

    listeners = [await listen("mpi://", echo) for _ in range(50)]
    assert await asyncio.gather(*map(ask, range(200))) == list(range(200))
    with pytest.raises(OSError, match="in use"):
        await listen(listeners[0].listen_address, echo)
    for listener in listeners:
        listener.stop()
    with pytest.raises(OSError, match="Timed out"):
        await connect(listeners[0].contact_address, timeout=0.05)


async def refuses_what_cannot_work():
    with pytest.raises(RuntimeError, match="tls://"):
        listen("mpi://", print, require_encryption=True)
    with pytest.raises(RuntimeError, match="tls://"):
        await connect("mpi://host:1/0/1", require_encryption=True)
    with pytest.raises(ValueError, match="HOST:PORT/RANK/PID"):
        await connect("mpi://host:8786")
    with pytest.raises(CommClosedError, match="not a rank of"):
        await connect("mpi://host:8786/0/1")
    async with Scheduler(
        protocol=["mpi", "tcp"], host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0"
    ) as scheduler:
        with pytest.raises(RuntimeError) as failure:
            await Nanny(scheduler.address)
        assert "use distributed.Worker" in str(failure.value.__cause__)
        outsider = f"from distributed import Client; Client({scheduler.address!r})"
        process = await asyncio.create_subprocess_exec(sys.executable, "-c", outsider, stderr=asyncio.subprocess.PIPE)
        assert b"is not one itself" in (await process.communicate())[1]
        async with Client(scheduler.listeners[1].contact_address, asynchronous=True):
            pass


async def huge():
    async with pair() as (client, server):
        array = np.zeros(2**31 + 5, "u1")
        array[[2**31 - 1, -1]] = 9
        got = await carries(client, server, to_serialize(array))
        assert (got.size, got[2**31 - 1], got[-1], got[-2]) == (array.size, 9, 9, 0)


async def one_rank_exits():
    world = aio.world()
    if world.rank == 0:
        accepted = asyncio.Queue()
        listener = await listen("mpi://", accepted.put)
        await world.send(listener.contact_address.encode(), 1)
        globals()["left_open"] = await accepted.get()
        return
    address = (await world.recv_bytes(0))[0].decode()
    with pytest.raises(CommClosedError):
        await (await connect(address)).read()
    with pytest.raises(ConnectionRefusedError):
        await get_backend("mpi").get_connector().connect(address.removeprefix("mpi://"))


class OnDevice:
    """Host memory that shows only a CUDA array interface."""

    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__array_interface__
        self.nbytes = array.nbytes

    def __len__(self):
        return len(self.array)


async def device():
    _device.allocate = lambda size: OnDevice(np.empty(size, "u1"))
    cuda_serialize.register(OnDevice)(lambda value: ({}, [value]))
    cuda_deserialize.register(OnDevice)(lambda _header, frames: ("as device memory", frames[0].array))
    async with pair() as (client, server):
        for size in (3, 100_000):
            got = await carries(client, server, to_serialize(OnDevice(np.full(size, 5, "u1"))))
            way, array = got if isinstance(got, tuple) else ("staged", got.array)
            assert array.sum() == 5 * size
        print(way)


async def does_not_ask_mpi_about_cuda_without_a_device_frame():
    _device.objection.cache_clear()
    async with pair() as (client, server):
        assert await carries(client, server, to_serialize({1, 2})) == {1, 2}
    assert _device.objection.cache_info().misses == 0


async def usual():
    await does_not_ask_mpi_about_cuda_without_a_device_frame()
    await has_addresses()
    await carries_any_number_of_frames_in_order()
    await carries_arrays_as_tcp_does()
    await gives_each_array_its_own_memory()
    await leaves_frames_serialised_if_asked()
    await notices_a_close()
    await drops_what_a_closed_comm_is_sent()
    await reports_a_broken_message()
    await rejects_frames_that_hold_pointers()
    await serves_many_clients_and_listeners()
    await refuses_what_cannot_work()
    await device()


asyncio.run(globals()[sys.argv[1]]())
print("passed")
