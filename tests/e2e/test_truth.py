"""Figures against what is known to be true.

A busy machine can only add time, so medians are bounded on the side that it cannot break, and minima on the other.
"""

import resource
import signal

import pytest

from launch import CORES, QUICK, Job

GIGABIT_MB_S = 119.5
SHAPER_BURST = 128 << 10


def test_bandwidth_of_a_gigabit_link(fabmark, cluster):
    cluster.limit("1gbit")
    launcher = cluster.launcher(fabmark.library, ["n1", "n2"])
    stream, bcast = fabmark.measure("bandwidth", "bcast", "--sizes", "1MiB", "--expect-nodes", "2", launcher=launcher)
    assert float(stream["bandwidth_mb_s"]) < 1.03 * GIGABIT_MB_S
    assert (1 << 20) / float(stream["time_min_us"]) > 0.97 * GIGABIT_MB_S
    assert float(bcast["time_us"]) > 0.99 * ((1 << 20) - SHAPER_BURST) / GIGABIT_MB_S


def test_a_pair_is_taken_across_hosts(fabmark, cluster):
    launcher = cluster.launcher(fabmark.library, ["n1", "n1", "n2"])
    outcome = fabmark.run("latency", "--sizes", "8", *QUICK, launcher=launcher).expect(0)
    assert "rank 0 on n1 and rank 2 on n2" in outcome.out
    assert "latency (2 ranks) on 2 hosts" in outcome.out


@pytest.mark.skipif(CORES < 2, reason="needs a core for each rank")
@pytest.mark.parametrize("late_rank", [0, 1])
def test_a_delay_in_one_rank_counts_in_full(fabmark, late_rank):
    plain, delayed = fabmark.measure("gather", "--sizes", "8,16", fault=f"delay gather {late_rank} 16 16 200")
    assert float(delayed["time_us"]) >= 200
    assert float(delayed["time_min_us"]) - float(plain["time_min_us"]) == pytest.approx(200, abs=10)


@pytest.mark.skipif(CORES < 2, reason="needs a core for each rank")
def test_ranks_whose_clocks_differ_start_together(any_fabmark):
    shifted = ["unshare", "--time", "--fork", "--monotonic", "1000"]
    if Job([*shifted, "true"]).finish().status != 0:
        pytest.skip("this user may not make time namespaces")
    run = [any_fabmark.program, "run", "gather", "--sizes", "16", "--format", "csv"]
    fault = {"LD_PRELOAD": str(any_fabmark.built("tests/libfaults.so")), "FAULT": "delay gather 0 16 16 200"}
    (row,) = Job(["mpirun.mpich", "-n", "1", *run, ":", "-n", "1", *shifted, *run], fault).finish().expect(0).rows
    assert row["start"] == "clock"
    assert float(row["time_min_us"]) == pytest.approx(200, abs=10)


@pytest.mark.skipif(CORES < 2, reason="needs a core for each rank")
@pytest.mark.parametrize(("benchmark", "call"), [("latency", "recv"), ("gather", "gather")])
def test_the_first_uses_of_a_buffer_are_not_timed(fabmark, benchmark, call):
    (row,) = fabmark.measure(benchmark, "--sizes", "16", "--no-probes", fault=f"cold {call} 0 16 16 1000")
    assert float(row["time_us"]) < 200


def test_no_point_is_timed_while_a_larger_reduction_still_slows_the_core(fabmark):
    request = ["latency", "bcast", "allreduce", "--sizes", "8,64,1024", "--budget", "2ms"]
    rows = fabmark.measure(*request, fault="linger allreduce 0 1024 1024 700")
    assert [row["status"] for row in rows] == ["ok"] * 9


@pytest.mark.parametrize("benchmarks", [["bcast"], ["latency", "bcast", "allreduce"]])
def test_no_point_is_timed_on_a_core_that_a_tiny_reduction_left_slow(fabmark, benchmarks):
    rows = fabmark.measure(*benchmarks, "--sizes", "8,64", "--budget", "2ms", fault="stick allreduce -1 8 64 4096")
    assert [row["status"] for row in rows] == ["ok"] * 2 * len(benchmarks)


def test_the_largest_size_pays_for_no_new_pages(any_fabmark):
    """MPICH allocates scratch memory in each reduce, which malloc would hand back to the kernel each time."""

    def page_faults(calls, **settings):
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
        reduce = (any_fabmark.built("libexec/fabmark/osu_reduce"), "-m", "1048576:1048576", "-i", calls)
        Job(any_fabmark.command(*reduce, env=settings)).finish().expect(0)
        return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt - before

    assert page_faults(400) - page_faults(100) < 3000
    assert page_faults(400, MALLOC_MMAP_THRESHOLD_=131072) - page_faults(100) > 30000


def test_a_stopped_rank_on_another_host_does_not_keep_the_job_alive(fabmark, cluster):
    launcher = cluster.launcher(fabmark.library, ["n1", "n2"])
    stop = f"signal recv 1 64 64 {signal.SIGSTOP}"
    job = fabmark.start("latency", "--sizes", "8,64", "--timeout", "2", launcher=launcher, fault=stop)
    outcome = job.finish(timeout=40).says_once("error: no progress", "64 B")
    assert outcome.status != 0
