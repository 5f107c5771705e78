"""CuPy and PyTorch arrays on a real GPU. usage: gpu_array_checks.py asyncio|dask cupy|torch [TRANSPORT]

Every array is written by a kernel that is still queued when the transfer is requested.
"""

import asyncio
import contextlib
import itertools
import sys
from concurrent.futures import ThreadPoolExecutor

DELAY_CYCLES = 30_000_000
ELEMENT_COUNTS = (1, 1000, 100_000, 8_000_000)


def make_delayed_array(library, element_count, value):
    if library == "torch":
        import torch

        array = torch.zeros(element_count, device="cuda")
        torch.cuda._sleep(DELAY_CYCLES)
        return array.fill_(value)
    import cupy

    array = cupy.zeros(element_count, "f4")
    source = 'extern "C" __global__ void delay(long long n) { n += clock64(); while (clock64() < n) {} }'
    cupy.RawKernel(source, "delay")((1,), (1,), (cupy.int64(DELAY_CYCLES),))
    array.fill(value)
    return array


def use_side_stream(library):
    if library == "torch":
        import torch

        return torch.cuda.stream(torch.cuda.Stream())
    import cupy

    return cupy.cuda.Stream(non_blocking=True)


def summarize_array(array):
    return hasattr(array, "__cuda_array_interface__"), len(array), float(array.min()), float(array.max())


def check_asyncio(library, transport):
    from fabmark import aio

    make_delayed_array(library, 1, 0)
    world = aio.world(transport)

    async def transfer(array):
        await (world.send(array, 1) if world.rank == 0 else world.recv(array, 0))

    for element_count, scenario in itertools.product(ELEMENT_COUNTS, ("default", "side stream", "new thread")):
        with use_side_stream(library) if scenario == "side stream" else contextlib.nullcontext():
            array = make_delayed_array(library, element_count, 5 if world.rank == 0 else 9)
            if scenario == "new thread":
                with ThreadPoolExecutor(1) as new_thread:
                    new_thread.submit(asyncio.run, transfer(array)).result()
            else:
                asyncio.run(transfer(array))
            assert summarize_array(array) == (True, element_count, 5, 5), (element_count, scenario)


def check_dask(library):
    from distributed import Client

    from fabmark.dask import initialize

    initialize()
    with Client() as client:
        source, target = client.nthreads()
        for element_count in ELEMENT_COUNTS:
            array = client.submit(make_delayed_array, library, element_count, 5, workers=source)
            assert client.submit(summarize_array, array, workers=target).result() == (True, element_count, 5, 5)


{"asyncio": check_asyncio, "dask": check_dask}[sys.argv[1]](*sys.argv[2:])
print("passed")
