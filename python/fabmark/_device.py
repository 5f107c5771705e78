"""Arrays in GPU memory, known by their CUDA array interface."""

import functools
import math
import os
from typing import Any

from fabmark import _native

_PER_THREAD_STREAM = 2


@functools.cache
def objection(transport: str) -> str:
    """Why the transport must not be handed GPU memory; empty if it may."""
    return _native.objection_to_gpu(transport, os.environ.get("FABMARK_ASSUME_GPU_AWARE") == "1")


def locate(transport: str, array: Any, writable: bool) -> tuple[int, int]:
    """The address and size of `array`, once the work that is queued on it is done."""
    interface = getattr(array, "__cuda_array_interface__", None)
    if interface is None:
        raise TypeError(f"a {type(array).__name__} has neither the buffer protocol nor a CUDA array interface")
    if objection(transport):
        raise _native.CommunicationError(f"copy this array to the host first: {objection(transport)}")
    address, is_read_only = interface["data"]
    if writable and is_read_only:
        raise BufferError("the array is read-only")
    shape, item_size = interface["shape"], int(interface["typestr"][2:].partition("[")[0])
    for axis, stride in enumerate(interface.get("strides") or ()):
        if shape[axis] > 1 and stride != item_size * math.prod(shape[axis + 1 :]):
            raise BufferError("the array is not C-contiguous")
    size = item_size * math.prod(shape)
    if size:
        _native.acquire_cuda_memory(address, _get_stream(interface))
    return address, size


def _get_stream(interface: dict[str, Any]) -> int | None:
    """The stream on which the array may have queued work: 0 for none, and None for any."""
    stream: int = interface.get("stream") or 0
    # Before version 3 (PyTorch, cuDF) the interface has no stream. The handle of the per-thread stream may have
    # been exported by another thread than the one that queued the work.
    return None if interface.get("version", 0) < 3 or stream == _PER_THREAD_STREAM else stream


def allocate(size: int) -> Any:
    import cupy

    return cupy.empty(size, dtype="u1")
