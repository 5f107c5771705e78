"""fabmark.aio, the Dask backend and the Python layers. The programs in tests/ranks hold the checks."""

import sys

import pytest

from launch import QUICK, Fabmark, Job
from pythons import python_settings, run_python

OPEN_MPI = Fabmark("openmpi")
MPICH = Fabmark("mpich")


def get_fake_gpu_libraries(fabmark):
    """A fake CUDA driver over host memory, and an MPI that says that it takes device memory."""
    return [fabmark.built("tests/fake-driver/libcuda.so.1"), fabmark.built("tests/libsays_gpu_aware.so")]


def passes(outcome, ranks=1):
    assert outcome.expect(0).out.count("passed") == ranks
    return outcome


@pytest.mark.parametrize(("library", "transport"), [("openmpi", "mpi"), ("mpich", "mpi"), ("mpich", "ucx")])
def test_aio(library, transport):
    assert passes(run_python(Fabmark(library), "tests/ranks/aio_checks.py", transport), ranks=2).err == ""


def test_a_rank_that_raises_ends_the_job(fabmark):
    program = "import asyncio, fabmark.aio as aio; w = aio.world(); 1 / w.rank; asyncio.run(w.recv_bytes(0))"
    outcome = run_python(fabmark, "-c", program)
    # Hydra may report the signal with which it killed the other rank.
    assert outcome.status in ({1} if fabmark.library == "openmpi" else {1, 9})
    assert "ZeroDivisionError" in outcome.err


def test_an_mpi4py_on_another_library_is_refused():
    settings = python_settings(OPEN_MPI) | {"PYTHONPATH": str(MPICH.built("site"))}
    program = "from mpi4py import MPI; import fabmark.aio; fabmark.aio.world()"
    Job([sys.executable, "-c", program], settings).finish().expect(1).says_once("mpi4py has loaded Open MPI", "MPICH")


def test_dask_comms(fabmark):
    assert "staged" in passes(run_python(fabmark, "tests/ranks/comm_checks.py", "usual", ranks=1)).out


def test_a_dask_write_delivers_the_values_at_the_time_of_the_call(fabmark):
    preload = get_fake_gpu_libraries(fabmark)
    passes(run_python(fabmark, "tests/ranks/write_snapshot_checks.py", preload=preload), ranks=2)


def test_a_frame_over_two_gibibytes():
    passes(run_python(MPICH, "tests/ranks/comm_checks.py", "huge", ranks=1))


def test_device_frames_stay_device_memory_where_the_mpi_takes_it():
    preload = get_fake_gpu_libraries(MPICH)
    outcome = run_python(MPICH, "tests/ranks/comm_checks.py", "device", ranks=1, preload=preload)
    assert "as device memory" in passes(outcome).out


def test_work_queued_on_a_device_array_ends_before_its_transfer():
    preload = get_fake_gpu_libraries(MPICH)
    passes(run_python(MPICH, "tests/ranks/device_stream_checks.py", preload=preload), ranks=2)


def test_a_process_outside_any_job_is_refused():
    program = "from distributed import Client; Client('mpi://localhost:8786/0/1')"
    outcome = Job([sys.executable, "-c", program], python_settings(MPICH)).finish().expect(1)
    assert "Start this process in the same mpirun" in outcome.err


@pytest.mark.parametrize(("library", "start"), [("mpich", "ours"), ("openmpi", "dask-mpi")])
def test_a_cluster_on_one_host(library, start):
    passes(run_python(Fabmark(library), "tests/ranks/cluster_checks.py", start, ranks=4))


@pytest.mark.parametrize("program", ["tests/ranks/cluster_checks.py ours", "examples/transpose_sum.py 1200"])
def test_a_cluster_across_hosts(cluster, program):
    run_python(OPEN_MPI, *program.split(), launcher=cluster.launcher("openmpi", ["n1", "n2", "n3", "n4"])).expect(0)


def test_the_merge_example_ends_cleanly():
    outcome = run_python(MPICH, "examples/merge.py", 200_000, ranks=4).expect(0)
    assert "equals the result over TCP" in outcome.out
    assert "UCX  WARN" not in outcome.out + outcome.err


def test_a_rank_that_exits_closes_its_comms():
    passes(run_python(MPICH, "tests/ranks/comm_checks.py", "one_rank_exits"), ranks=2)


def test_fifty_clusters_in_a_row():
    passes(run_python(MPICH, "tests/ranks/cluster_cycles.py", 50), ranks=2)


def test_the_python_layers_beside_the_raw_ones(fabmark):
    command = [sys.executable, "-m", "fabmark", "run", "--sizes", "0,8,300000", *QUICK, "--format", "csv"]
    rows = Job(command, python_settings(fabmark)).finish().expect(0).rows
    assert {row["status"] for row in rows} == {"ok"}
    costed = {row["layer"] for row in rows if "added_us" in row["figures"]}
    assert costed >= {"mpi-asyncio", "ucx-asyncio", "mpi4py", "mpi4py-sleep", "dask-mpi", "dask-tcp"}


def test_the_python_layers_check_their_data():
    program = (
        "import runpy; from fabmark._layers import links; links.DaskComm.deliver = links.Link.deliver;"
        "runpy.run_module('fabmark')"
    )
    outcome = run_python(MPICH, "-c", program, "run", "latency", "--layer", "dask-mpi", "--sizes", "4096", *QUICK)
    outcome.expect(1).says_once("wrong data", "dask-mpi")
