"""A short cut past Dask's serialisers, which take many times longer than a small message.

It takes messages of msgpack's own types and ordinary NumPy arrays. Their first frame is empty, which Dask's never is.
"""

import sys
from collections.abc import Callable
from typing import Any

import msgpack
from distributed.protocol import Serialize

ARRAY_CODE = 77


def pack(message: Any) -> list[Any] | None:
    """None for a message that is not plain."""
    frames: list[Any] = [b"", b""]

    def describe(wrapper: Any) -> Any:
        numpy = sys.modules.get("numpy")
        if type(wrapper) is not Serialize or numpy is None or type(array := wrapper.data) is not numpy.ndarray:
            raise TypeError
        dtype = array.dtype
        if dtype.kind not in "biufc" or dtype.metadata is not None or not array.flags.carray:
            raise TypeError
        frames.append(array)
        return msgpack.ExtType(ARRAY_CODE, " ".join([dtype.str, *map(str, array.shape)]).encode())

    try:
        frames[1] = msgpack.Packer(default=describe).pack(message)
    except (TypeError, ValueError, OverflowError):
        return None
    return frames


def is_plain(frames: list[Any]) -> bool:
    return not frames[0]


def unpack(frames: list[Any], wrap: Callable[[Any], Any] | None = None) -> Any:
    buffers = iter(frames[2:])

    def rebuild(code: int, description: bytes) -> Any:
        if code != ARRAY_CODE:
            return msgpack.ExtType(code, description)
        import numpy

        dtype, *shape = description.decode().split()
        array = numpy.ndarray(tuple(map(int, shape)), dtype, next(buffers))
        return array if wrap is None else wrap(array)

    return msgpack.unpackb(frames[1], ext_hook=rebuild, use_list=False, strict_map_key=False)
