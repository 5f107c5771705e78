"""Runs Python programs as ranks, with the package that `make test` installed for a library."""

import sys

from launch import ROOT, Job

MPI4PY_LIBRARIES = {"openmpi": "libmpi.so.40", "mpich": "libmpich.so.12"}


def python_settings(fabmark):
    return {
        "PYTHONPATH": str(fabmark.built("site")),
        "MPI4PY_LIBMPI": MPI4PY_LIBRARIES[fabmark.library],
        "LD_LIBRARY_PATH": str(fabmark.built("tests/mpich-abi")),
    }


def run_python(fabmark, *words, env=None, timeout=120, **how):
    words = [ROOT / word if str(word).endswith(".py") else word for word in words]
    command = fabmark.command(sys.executable, *words, env=python_settings(fabmark) | (env or {}), **how)
    return Job(command).finish(timeout)
