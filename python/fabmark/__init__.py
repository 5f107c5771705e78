"""Awaitable MPI and UCX for asyncio (`fabmark.aio`) and Dask (`fabmark.dask`); `python -m fabmark` measures them."""
