"""This process's place in the MPI job, and the addresses that follow from it."""

import asyncio
import concurrent.futures
import functools
import itertools
import os
import re
import socket
import threading
from typing import Any, NamedTuple

from distributed.protocol.utils import host_array

from fabmark import _device, _mpi, _native
from fabmark._pump import Pumps

# A listener's box is its port. Box 0 starts and stops a cluster, and those of comms follow the ports.
LARGEST_PORT = 65535


class Location(NamedTuple):
    """An address without its scheme, as `host:port/rank/pid`. The process number tells one job from another."""

    host: str
    port: int
    rank: int
    pid: int

    def __str__(self) -> str:
        return f"mpi://{self.host}:{self.port}/{self.rank}/{self.pid}"

    @classmethod
    def parse(cls, text: str) -> "Location":
        found = re.fullmatch(r"(.+):(\d+)/(\d+)/(\d+)", text)
        if found is None:
            raise ValueError(f"mpi://{text} is not mpi://HOST:PORT/RANK/PID; use the address that the server reports")
        return cls(found[1], *map(int, found.groups()[1:]))


class Job:
    """Its post office opens in a thread of its own, because that takes all ranks: dask-mpi's scheduler must
    listen while the others still wait in a broadcast for its address."""

    def __init__(self, comm: int | None = None) -> None:
        _mpi.start()
        self.rank, self.size = _native.place_in(comm)
        self.host = socket.gethostname()
        self.ports_in_use: set[int] = set()
        self.ports = itertools.cycle(range(10000, LARGEST_PORT + 1))
        self.boxes = itertools.count(LARGEST_PORT + 1)
        self.opening: concurrent.futures.Future[_native.PostOffice] = concurrent.futures.Future()
        self.opening.set_running_or_notify_cancel()  # so that no waiter can cancel it
        threading.Thread(target=self._open, args=(comm,), name="fabmark-open", daemon=True).start()

    def _open(self, comm: int | None) -> None:
        pumps = Pumps()
        locate = functools.partial(_device.locate, "mpi")
        try:
            office = _native.open_post_office(f"{self.host}/{os.getpid()}", comm, pumps.wake, _allocate, locate)
        except Exception as error:
            self.opening.set_exception(error)
            return
        pumps.hub = office
        self._processes = [name.rpartition("/") for name in office.names]
        self.opening.set_result(office)

    async def office(self) -> _native.PostOffice:
        return self.opening.result() if self.opening.done() else await asyncio.wrap_future(self.opening)

    def location_of(self, rank: int, port: int) -> Location:
        """Once the office is open."""
        host, _, pid = self._processes[rank]
        return Location(host, port, rank, int(pid))


def _allocate(size: int, is_on_device: bool) -> Any:
    return _device.allocate(size) if is_on_device else host_array(size)


_lock = threading.Lock()
_jobs: list[Job] = []


def has_begun() -> bool:
    return bool(_jobs)


def this_job() -> Job:
    _mpi.start()  # a forked child must not get its parent's
    with _lock:
        if not _jobs:
            _jobs.append(Job())
        return _jobs[0]
