"""How each Python layer carries a ping-pong and a stream. They follow the patterns of the engine's own layers."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from typing import Any

from fabmark import aio

TAG = 1


class Pair:
    def __init__(self, comm: int) -> None:
        self.comm = comm
        self._control = aio.Communicator(comm=comm)
        self.starts = self._control.rank == 0
        self.peer = 1 - self._control.rank

    async def trade(self, own: bytes) -> bytes:
        sending = self._control.send(own, self.peer)
        theirs, _ = await self._control.recv_bytes(self.peer)
        await sending
        return theirs


class Link:
    send: Callable[[Any, int, int], Awaitable[Any]]
    recv: Callable[[Any, int, int], Awaitable[Any]]

    async def open(self, pair: Pair) -> None:
        self.pair = pair
        self.acknowledgement = self.adopt(memoryview(bytearray(1)))

    async def close(self) -> None:
        pass

    def adopt(self, buffer: Any) -> Any:
        """The engine's buffer as `send` and `recv` take it."""
        return buffer

    def deliver(self) -> None:
        """Called after the clock has stopped, and before the data is checked."""

    def begin(self, operation: Awaitable[Any]) -> Awaitable[Any]:
        """Gets one of a window's operations under way."""
        return operation

    async def ping_pong(self, outgoing: list[Any], incoming: list[Any]) -> None:
        send, recv, peer = self.send, self.recv, self.pair.peer
        if self.pair.starts:
            for out, into in zip(outgoing, incoming, strict=True):
                await send(out, peer, TAG)
                await recv(into, peer, TAG)
        else:
            for out, into in zip(outgoing, incoming, strict=True):
                await recv(into, peer, TAG)
                await send(out, peer, TAG)

    async def stream(self, outgoing: list[Any], incoming: list[Any], window: int) -> None:
        move, settle, buffers = (
            (self.send, self.recv, outgoing) if self.pair.starts else (self.recv, self.send, incoming)
        )
        begin, peer = self.begin, self.pair.peer
        for first in range(0, len(buffers), window):
            for operation in [begin(move(buffer, peer, TAG)) for buffer in buffers[first : first + window]]:
                await operation
            await settle(self.acknowledgement, peer, TAG)


class Ours(Link):
    def __init__(self, transport: aio.Transport) -> None:
        self._transport = transport

    async def open(self, pair: Pair) -> None:
        await super().open(pair)
        communicator = aio.Communicator(self._transport, comm=pair.comm)
        self.send, self.recv = communicator.send, communicator.recv


class TestAndSleep(Link):
    """MPI4Dask's technique: each operation tests its request, and yields to the loop in between."""

    async def open(self, pair: Pair) -> None:
        await super().open(pair)
        from mpi4py import MPI

        self.comm = comm = MPI.Comm.f2py(pair.comm)
        self.send = lambda buffer, peer, tag: self._finish(comm.Isend(buffer, peer, tag))
        self.recv = lambda buffer, peer, tag: self._finish(comm.Irecv(buffer, peer, tag))

    @staticmethod
    async def _finish(request: Any) -> None:
        while not request.Test():
            await asyncio.sleep(0)


class Blocking(TestAndSleep):
    """mpi4py with no event loop."""

    async def ping_pong(self, outgoing: list[Any], incoming: list[Any]) -> None:
        send, recv, peer = self.comm.Send, self.comm.Recv, self.pair.peer
        if self.pair.starts:
            for out, into in zip(outgoing, incoming, strict=True):
                send(out, peer, TAG)
                recv(into, peer, TAG)
        else:
            for out, into in zip(outgoing, incoming, strict=True):
                recv(into, peer, TAG)
                send(out, peer, TAG)

    async def stream(self, outgoing: list[Any], incoming: list[Any], window: int) -> None:
        comm, peer = self.comm, self.pair.peer
        move, settle, buffers = (
            (comm.Isend, comm.Recv, outgoing) if self.pair.starts else (comm.Irecv, comm.Send, incoming)
        )
        for first in range(0, len(buffers), window):
            requests = [move(buffer, peer, TAG) for buffer in buffers[first : first + window]]
            requests[0].Waitall(requests)
            settle(self.acknowledgement, peer, TAG)


class Ucxx(Link):
    """In the progress mode that UCXPY_PROGRESS_MODE names."""

    async def open(self, pair: Pair) -> None:
        await super().open(pair)
        import ucxx

        address = ucxx.get_ucx_address_from_buffer(await pair.trade(bytes(ucxx.get_worker_address())))
        # With error handling, UCX would not use shared memory.
        self._endpoint = endpoint = await ucxx.create_endpoint_from_worker_address(address, False)
        self.send = lambda buffer, _peer, tag: endpoint.send(buffer, tag=tag, force_tag=True)
        self.recv = lambda buffer, _peer, tag: endpoint.recv(buffer, tag=tag, force_tag=True)

    def begin(self, operation: Awaitable[Any]) -> Awaitable[Any]:
        return asyncio.ensure_future(operation)

    async def close(self) -> None:
        import ucxx

        await self.pair.trade(b"")
        await self._endpoint.close()
        ucxx.stop_notifier_thread()


class DaskComm(Link):
    """Each message is an array, serialised as a task's result is. It arrives in new memory."""

    def __init__(self, scheme: str) -> None:
        self._scheme = scheme
        self._arrived: dict[int, tuple[Any, Any]] = {}

    async def open(self, pair: Pair) -> None:
        await super().open(pair)
        from distributed.protocol import to_serialize

        self._comm = comm = await self._connect(pair)

        async def recv(buffer: Any, _peer: int, _tag: int) -> None:
            self._arrived[id(buffer)] = buffer, (await comm.read())["data"]

        self.send = lambda buffer, _peer, _tag: comm.write({"data": to_serialize(buffer)})
        self.recv = recv

    async def _connect(self, pair: Pair) -> Any:
        from distributed.comm import connect, listen
        from distributed.comm.registry import backends

        from fabmark.dask._backend import MPIBackend
        from fabmark.dask._job import Job

        host = socket.gethostname()
        is_local = await pair.trade(host.encode()) == host.encode()
        if self._scheme == "mpi":
            backends["mpi"] = MPIBackend(Job(pair.comm))
        if not pair.starts:
            return await connect((await pair.trade(b"")).decode())
        accepted = asyncio.get_running_loop().create_future()

        async def accept(comm: Any) -> None:
            accepted.set_result(comm)

        async with listen(f"{self._scheme}://{'127.0.0.1' if is_local else host}:0", accept) as listener:
            await pair.trade(listener.contact_address.encode())
            return await accepted

    def adopt(self, buffer: Any) -> Any:
        if isinstance(buffer, memoryview):
            import numpy

            return numpy.asarray(buffer)
        import cupy

        return cupy.asarray(buffer)

    def deliver(self) -> None:
        for buffer, array in self._arrived.values():
            buffer[:] = array
        self._arrived.clear()

    async def close(self) -> None:
        await self._comm.close()
