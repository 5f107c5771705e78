"""The scheme mpi://: addresses, listening and connecting."""

import asyncio
import errno
import inspect
import logging
import os
import socket
from collections.abc import Callable
from typing import Any

from distributed import Nanny
from distributed.comm.addressing import parse_host_port
from distributed.comm.core import BaseListener, CommClosedError, Connector, FatalCommClosedError
from distributed.comm.registry import Backend

from fabmark import _native
from fabmark.dask._comm import MPIComm
from fabmark.dask._job import LARGEST_PORT, Job, Location, has_begun, this_job

logger = logging.getLogger(__name__)


def _refuse_encryption(connection_args: dict[str, Any]) -> None:
    if connection_args.get("require_encryption"):
        raise RuntimeError("mpi:// does not encrypt, and require_encryption is set; use tls://, or unset it")


def _outside_the_job(peer: Location) -> FatalCommClosedError:
    return FatalCommClosedError(
        f"{peer} belongs to an MPI job that this process is not a rank of. Start this process in the same mpirun "
        'or srun, or have the scheduler also listen on TCP, with protocol=["mpi", "tcp"], and connect to that'
    )


class MPIConnector(Connector):
    def __init__(self, job: Job | None = None) -> None:
        self._job = job

    async def connect(self, address: str, deserialize: bool = True, **connection_args: Any) -> MPIComm:
        _refuse_encryption(connection_args)
        peer = Location.parse(address)
        if self._job is None and not has_begun() and not _native.is_launched():
            raise _outside_the_job(peer)
        job = self._job or this_job()
        office = await job.office()
        if peer.rank >= job.size or job.location_of(peer.rank, 0).pid != peer.pid or not 0 < peer.port <= LARGEST_PORT:
            raise _outside_the_job(peer)
        box = next(job.boxes)
        office.open_box(box)
        try:
            office.post(peer.rank, peer.port, box, ())
            answer = await office.take(box)
            if answer is None:
                raise ConnectionRefusedError(errno.ECONNREFUSED, f"nothing listens at {peer}")
        except BaseException:
            office.shut_box(box)
            raise
        return MPIComm(office, box, answer[2], job.location_of(job.rank, 0), peer, deserialize)


class MPIListener(BaseListener):
    prefix = "mpi://"

    def __init__(
        self,
        address: str,
        handle_comm: Callable[[MPIComm], Any],
        deserialize: bool = True,
        allow_offload: bool = True,
        job: Job | None = None,
        **connection_args: Any,
    ) -> None:
        super().__init__()
        _refuse_encryption(connection_args)
        if isinstance(getattr(handle_comm, "__self__", None), Nanny):
            raise RuntimeError(
                "a Nanny starts its worker in a new process, which is not a rank of the MPI job and cannot use mpi://; "
                "use distributed.Worker (for dask-mpi, --worker-class distributed.Worker)"
            )
        self._job = job or this_job()
        host, port = parse_host_port(address.partition("/")[0], 0)
        if not 0 <= port <= LARGEST_PORT:
            raise ValueError(f"the port of mpi://{address} is not from 0 to {LARGEST_PORT}")
        own_host = self._job.host if host in ("", "0.0.0.0") else host
        self._location = Location(own_host, port, self._job.rank, os.getpid())
        self._handle_comm = handle_comm
        self._deserialize = deserialize
        self._allow_offload = allow_offload
        self._accepting: asyncio.Task[None] | None = None
        self._greetings: set[asyncio.Task[None]] = set()

    async def start(self) -> None:
        in_use = self._job.ports_in_use
        port = self._location.port or next(port for port in self._job.ports if port not in in_use)
        if port in in_use:
            raise OSError(errno.EADDRINUSE, f"{self._location} is in use")
        in_use.add(port)
        self._location = self._location._replace(port=port)
        self._accepting = asyncio.create_task(self._accept())
        await asyncio.sleep(0)

    def stop(self) -> None:
        if self._accepting is None:
            return
        self._accepting.cancel()
        self._accepting = None
        if self._job.opening.done():
            self._job.opening.result().shut_box(self._location.port)
        self._job.ports_in_use.discard(self._location.port)

    async def _accept(self) -> None:
        office = await self._job.office()
        office.open_box(self._location.port)
        while (request := await office.take(self._location.port)) is not None:
            _, rank, peer_box = request
            box = next(self._job.boxes)
            office.open_box(box)
            office.post(rank, peer_box, box, ())
            comm = MPIComm(office, box, peer_box, self._location, self._job.location_of(rank, 0), self._deserialize)
            comm.allow_offload = self._allow_offload
            greeting = asyncio.create_task(self._greet(comm))
            self._greetings.add(greeting)
            greeting.add_done_callback(self._greetings.discard)

    async def _greet(self, comm: MPIComm) -> None:
        try:
            await self.on_connection(comm)
        except CommClosedError:
            logger.info("Connection from %s closed before handshake completed", comm.peer_address)
            return
        if inspect.isawaitable(handled := self._handle_comm(comm)):
            await handled

    @property
    def listen_address(self) -> str:
        return str(self._location)

    @property
    def contact_address(self) -> str:
        return str(self._location)


class MPIBackend(Backend):
    def __init__(self, job: Job | None = None) -> None:
        self._job = job

    def get_connector(self) -> MPIConnector:
        return MPIConnector(self._job)

    def get_listener(
        self, loc: str, handle_comm: Callable[[MPIComm], Any], deserialize: bool, **connection_args: Any
    ) -> MPIListener:
        return MPIListener(loc, handle_comm, deserialize, job=self._job, **connection_args)

    def get_address_host(self, loc: str) -> str:
        return self.get_address_host_port(loc)[0]

    def get_address_host_port(self, loc: str) -> tuple[str, int]:
        return parse_host_port(loc.partition("/")[0])

    def resolve_address(self, loc: str) -> str:
        return loc

    def get_local_address_for(self, loc: str) -> str:
        return f"{socket.gethostname()}:0"
