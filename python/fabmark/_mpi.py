"""Starts MPI, in a process that may."""

import os
import sys

from fabmark import _native

_RANK_PROCESS = "FABMARK_RANK_PROCESS"


def start() -> None:
    # A child inherits the launcher's variables, and with them would break the job or hang.
    if os.environ.setdefault(_RANK_PROCESS, str(os.getpid())) != str(os.getpid()):
        raise RuntimeError(
            "this process was started by a rank of an MPI job and is not one itself, so it cannot use MPI"
        )
    check_mpi4py()
    _native.start_mpi()


def check_mpi4py() -> None:
    mpi4py = sys.modules.get("mpi4py.MPI")
    if mpi4py is None:
        return
    theirs = " ".join(mpi4py.Get_library_version().split()[:3]).rstrip(",")
    if theirs.startswith("Open MPI") != _native.IS_FOR_OPEN_MPI:
        ours = "Open MPI" if _native.IS_FOR_OPEN_MPI else "MPICH"
        raise RuntimeError(
            f"mpi4py has loaded {theirs}, and fabmark is built for {ours}; "
            "point MPI4PY_LIBMPI at that library, or install fabmark again against mpi4py's"
        )
