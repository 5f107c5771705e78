"""The Python layers of `python -m fabmark run`. The engine calls the functions here, and keeps a Team."""

import asyncio
import ctypes
import functools
import importlib.util
import os
import platform
from collections.abc import Callable
from typing import Any

from fabmark import _mpi, _native
from fabmark._layers import links
from fabmark._native import Timings

# The link of each layer, the module that it needs, and the transport that gets its GPU memory.
LAYERS: dict[str, tuple[Callable[[], links.Link], str, str]] = {
    "mpi-asyncio": (functools.partial(links.Ours, "mpi"), "fabmark", "mpi"),
    "ucx-asyncio": (functools.partial(links.Ours, "ucx"), "fabmark", "ucx"),
    "mpi4py": (links.Blocking, "mpi4py", "mpi"),
    "mpi4py-sleep": (links.TestAndSleep, "mpi4py", "mpi"),
    "ucxx": (links.Ucxx, "ucxx", ""),
    "dask-mpi": (functools.partial(links.DaskComm, "mpi"), "distributed", ""),
    "dask-tcp": (functools.partial(links.DaskComm, "tcp"), "distributed", ""),
}


def why_unavailable(layer: str) -> str:
    module = LAYERS[layer][1]
    for needed in [module, "numpy"] if layer.startswith("dask") else [module]:
        if importlib.util.find_spec(needed) is None:
            return f"the Python package {needed} is not installed"
    try:
        if module == "mpi4py":
            _import_mpi4py()
        elif module == "ucxx":
            importlib.import_module(module)
    except (ImportError, RuntimeError) as error:
        return f"{module} cannot be loaded: {error}"
    return _native.why_no_ucx() if layer == "ucx-asyncio" else ""


def _import_mpi4py() -> None:
    os.environ.setdefault("MPI4PY_LIBMPI", _native.library_path())
    importlib.import_module("mpi4py").rc(initialize=False, finalize=False)  # the engine does both
    importlib.import_module("mpi4py.MPI")
    _mpi.check_mpi4py()


def version(layer: str) -> str:
    module = LAYERS[layer][1]
    package = "" if module == "fabmark" else f"{module} {importlib.import_module(module).__version__}, "
    return f"{package}Python {platform.python_version()}"


def objection_to_gpu(layer: str, assume_aware: bool) -> str:
    if layer.startswith("dask") and importlib.util.find_spec("cupy") is None:
        return f"--layer {layer} needs CuPy for GPU memory"
    transport = LAYERS[layer][2]
    return _native.objection_to_gpu(transport, assume_aware) if transport else ""


class _OnDevice:
    def __init__(self, address: int, size: int) -> None:
        self.__cuda_array_interface__ = {"data": (address, False), "shape": (size,), "typestr": "|u1", "version": 3}


def _on_host(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")


class Team:
    """The links of one pair of ranks, each opened at its first use."""

    def __init__(self, comm: int) -> None:
        self._pair = links.Pair(comm)
        # A loop for each, so that no layer pays for what another leaves running.
        self._links: dict[str, tuple[links.Link, asyncio.AbstractEventLoop]] = {}

    def prepare(self, layer: str, size: int, is_on_device: bool, window: int) -> Callable[[Timings], None]:
        """What times a ping-pong or, given a window, a stream."""
        if layer not in self._links:
            link, loop = self._links[layer] = LAYERS[layer][0](), asyncio.new_event_loop()
            loop.run_until_complete(link.open(self._pair))
        link, loop = self._links[layer]

        def buffers(address: int, stride: int, count: int) -> list[Any]:
            distinct = count if stride else 1
            view = _OnDevice if is_on_device else _on_host
            return [link.adopt(view(address + i * stride, size)) for i in range(distinct)] * (count // distinct)

        async def measure(timings: Timings) -> None:
            while timings.left:
                outgoing = buffers(*timings.outgoing, timings.messages)
                incoming = buffers(*timings.incoming, timings.messages)
                timed = link.stream(outgoing, incoming, window) if window else link.ping_pong(outgoing, incoming)
                timings.start()
                await timed
                timings.stop()
                while not timings.have_all_stopped():
                    await asyncio.sleep(0)
                link.deliver()

        return lambda timings: loop.run_until_complete(measure(timings))

    def close(self) -> None:
        for link, loop in self._links.values():
            loop.run_until_complete(link.close())
            loop.close()
