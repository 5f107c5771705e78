"""`python -m fabmark`, with the engine's device buffers passed to `fabmark.aio` as CuPy arrays."""

import runpy

import cupy

from fabmark._layers import links

links.Ours.adopt = lambda self, buffer: buffer if isinstance(buffer, memoryview) else cupy.asarray(buffer)  # type: ignore[method-assign]
runpy.run_module("fabmark", run_name="__main__")
