"""Awaitable sends and receives over MPI and UCX."""

import functools
import threading
from typing import Any, Literal

from fabmark import _device, _mpi, _native
from fabmark._native import ANY_SOURCE, CommunicationError, Operation, Received, TooLongError
from fabmark._pump import Pumps

__all__ = ["ANY_SOURCE", "CommunicationError", "Communicator", "Operation", "Received", "TooLongError", "world"]

Transport = Literal["mpi", "ucx"]
Progress = Literal["adaptive", "poll", "event"]


class Communicator:
    """Messages among the ranks of `comm`, apart from all other traffic on it. Making and closing it are collective.

    `comm` is an mpi4py communicator or its Fortran handle, and by default the world.
    """

    def __init__(self, transport: Transport = "mpi", progress: Progress = "adaptive", comm: Any = None) -> None:
        if transport not in ("mpi", "ucx"):
            raise ValueError(f"the transport is 'mpi' or 'ucx', not {transport!r}")
        if progress not in _native.Progress.__members__:
            raise ValueError(f"progress is 'adaptive', 'poll' or 'event', not {progress!r}")
        _mpi.start()
        handle = comm if comm is None or isinstance(comm, int) else comm.py2f()
        pumps = Pumps()
        locate = functools.partial(_device.locate, transport)
        pumps.hub = port = _native.open_port(transport, _native.Progress[progress], handle, pumps.wake, locate)
        self.rank, self.size = _native.place_in(handle)
        # Bound here, since a Python frame would cost as much as a small message.
        self.send = port.send
        self.recv = port.recv
        self.recv_bytes = port.recv_bytes
        self.close = port.close


_worlds: dict[str, Communicator] = {}
_worlds_lock = threading.Lock()


def world(transport: Transport = "mpi") -> Communicator:
    """The job's communicator over `transport`. The first call is collective, and starts MPI if nobody has."""
    with _worlds_lock:
        if transport not in _worlds:
            _worlds[transport] = Communicator(transport)
        return _worlds[transport]
