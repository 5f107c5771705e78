"""Dask over MPI. The scheme `mpi://` needs no import; `initialize` makes a cluster of the job's ranks."""

from fabmark.dask._cluster import initialize

__all__ = ["initialize"]
