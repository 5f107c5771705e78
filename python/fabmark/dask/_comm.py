"""One Dask connection: a box on each side."""

import asyncio
import functools
import sys
import time
import weakref
from typing import Any

from distributed.comm.core import Comm, CommClosedError
from distributed.comm.utils import from_frames, to_frames
from distributed.protocol import Serialize, dumps
from distributed.utils import ensure_memoryview

from fabmark import _device
from fabmark._native import PostOffice
from fabmark.dask import _plain
from fabmark.dask._job import Location

LONGEST_FLUSH_S = 30


def _hang_up(office: PostOffice, box: int, rank: int, peer_box: int) -> None:
    office.shut_box(box)
    office.hang_up(rank, peer_box)


class MPIComm(Comm):
    def __init__(
        self, office: PostOffice, box: int, peer_box: int, local: Location, peer: Location, deserialize: bool
    ) -> None:
        super().__init__(deserialize=deserialize)
        self._office = office
        self._box = box
        self._peer_box = peer_box
        self._peer_rank = peer.rank
        self._local_addr = str(local)
        self._peer_addr = str(peer)
        self._is_closed = False
        self._finalizer = weakref.finalize(self, _hang_up, office, box, peer.rank, peer_box)
        self._finalizer.atexit = False
        self._found_open_in: asyncio.AbstractEventLoop | None = None

    @property
    def local_address(self) -> str:
        return self._local_addr

    @property
    def peer_address(self) -> str:
        return self._peer_addr

    async def read(self, deserializers: Any = None) -> Any:
        try:
            letter = await self._office.take(self._box)
        except BaseException:
            self.abort()
            raise
        if letter is None:
            self.abort()
            raise CommClosedError(f"in {self!r}: the connection is closed")
        frames = letter[0]
        if _plain.is_plain(frames):
            if len(frames) == 2 or (self.deserialize and deserializers is None):
                return _plain.unpack(frames)
            frames = dumps(_plain.unpack(frames, Serialize), context={"compression": None})
        try:
            return await from_frames(frames, self.deserialize, deserializers, self.allow_offload)
        except EOFError:
            self.abort()
            raise CommClosedError("aborted stream on truncated data") from None

    async def write(self, msg: Any, serializers: Any = None, on_error: str | None = "message") -> int:
        is_usual = serializers is None and not self.handshake_options.get("compression")
        frames = (is_usual and _plain.pack(msg)) or await self._serialise(msg, serializers, on_error)
        if self._is_closed or self._office.is_hung_up(self._box):
            self.abort()
            raise CommClosedError(f"in {self!r}: the connection is closed")
        byte_count, zero_copy_send = self._office.post(self._peer_rank, self._peer_box, self._box, frames)
        if zero_copy_send is not None:
            await zero_copy_send
        return byte_count

    async def _serialise(self, msg: Any, serializers: Any, on_error: str | None) -> list[Any]:
        context = {"sender": self.local_info, "recipient": self.remote_info, **self.handshake_options}
        serialize = functools.partial(
            to_frames,
            msg,
            self.allow_offload,
            on_error=on_error,
            context=context,
            # Shards would arrive in separate buffers, and be copied to join them.
            frame_split_size=None if context.get("compression") else sys.maxsize,
        )
        serializers = serializers or ("cuda", "dask", "pickle", "error")
        frames = await serialize(serializers=serializers)
        # MPI is asked about CUDA only when there is a device frame: that query aborts MPICH 3.4. Without the
        # family "cuda", Dask's other serializers copy device arrays through the host.
        if any(hasattr(frame, "__cuda_array_interface__") for frame in frames) and _device.objection("mpi"):
            frames = await serialize(serializers=[name for name in serializers if name != "cuda"])
        return [ensure_memoryview(frame) if type(frame) is memoryview else frame for frame in frames]

    async def close(self) -> None:
        self.abort()
        deadline = time.monotonic() + LONGEST_FLUSH_S
        while not self._office.has_all_left(self._box) and time.monotonic() < deadline:
            await asyncio.sleep(0.001)

    def abort(self) -> None:
        self._is_closed = True
        self._finalizer()

    def closed(self) -> bool:
        """Dask asks twice in a row and counts on one answer, so the peer is looked for once in a turn of the loop."""
        loop = asyncio._get_running_loop()
        if self._is_closed or (loop is not None and loop is self._found_open_in):
            return self._is_closed
        if self._office.is_hung_up(self._box):
            self.abort()
        elif loop is not None:
            self._found_open_in = loop
            loop.call_soon(setattr, self, "_found_open_in", None)
        return self._is_closed
